"""Install commands in shell code, for every kind of file that holds some."""
