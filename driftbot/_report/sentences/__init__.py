"""The words for every `Fact`, with one module for each topic. `dispatch.py` loads one when it is needed."""

from driftbot._report.sentences.dispatch import advice as advice
from driftbot._report.sentences.dispatch import describe as describe
from driftbot._report.sentences.dispatch import summary as summary
from driftbot._report.sentences.statuses import branches_by_evidence as branches_by_evidence
from driftbot._report.sentences.statuses import progress as progress
