"""The words for every `Fact`, with one module for each topic. Importing a module registers its sentences."""

from driftbot._report.sentences import auto as auto
from driftbot._report.sentences import blame as blame
from driftbot._report.sentences import breakage as breakage
from driftbot._report.sentences import choices as choices
from driftbot._report.sentences import conditions as conditions
from driftbot._report.sentences import decisions as decisions
from driftbot._report.sentences import findings as findings
from driftbot._report.sentences import fixes as fixes
from driftbot._report.sentences import installs as installs
from driftbot._report.sentences import locks as locks
from driftbot._report.sentences import pull_requests as pull_requests
from driftbot._report.sentences import releases as releases
from driftbot._report.sentences.conditions import branches_by_evidence as branches_by_evidence
from driftbot._report.sentences.conditions import progress as progress
from driftbot._report.sentences.dispatch import advice as advice
from driftbot._report.sentences.dispatch import describe as describe
from driftbot._report.sentences.dispatch import summary as summary
from driftbot._report.sentences.locks import moves as moves
