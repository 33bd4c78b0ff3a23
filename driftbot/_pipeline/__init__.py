"""The one driver: it reads, plans, writes, and plans again if the world has moved."""
