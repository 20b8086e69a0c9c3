"""The Python API, with one module for each subject.

Each method imports what it needs, so that a search never waits for ingest's libraries.
"""

from triptych.library.arguments import checks_arguments
from triptych.library.correcting import Correcting
from triptych.library.curating import Curating
from triptych.library.exchanging import Exchanging
from triptych.library.maintaining import Maintaining
from triptych.library.naming import Naming
from triptych.library.organising import Organising
from triptych.library.querying import Querying
from triptych.library.searching import Searching
from triptych.library.sending import Sending
from triptych.library.serving import Serving
from triptych.library.watching import Watching


@checks_arguments
class Library(
    Correcting,
    Curating,
    Exchanging,
    Maintaining,
    Organising,
    Naming,
    Querying,
    Searching,
    Sending,
    Serving,
    Watching,
):
    """A photo library on disk. Nothing is opened or loaded until it is needed."""
