"""The words for every `Fact`, with one module for each topic. Importing a module registers its sentences."""

from driftbot._report.sentences import findings as findings
from driftbot._report.sentences.dispatch import advice as advice
from driftbot._report.sentences.dispatch import describe as describe
from driftbot._report.sentences.dispatch import summary as summary
