"""The Celery worker: it carries chunks between the ledger and the chunk solver.

supervisor    reports to the ledger, and replaces a Celery that has died or gone deaf
  Celery      takes messages, each of which only says that there is work
    shifts    one process a core; each claims and solves chunks until none is left
"""
