"""Files that driftbot keeps on this machine: stored answers, locks between processes, and safe replacing."""
