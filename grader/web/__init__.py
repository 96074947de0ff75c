"""The service: a thin door on the same core as the command line. It stores answers, and never a mark.

`client` needs only the standard library. Everything else needs the extra `web`, and `store.open_store` first.
"""
