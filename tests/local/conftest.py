from tests.watcher.conftest import ready as ready
