"""The truth about jobs, in Redis. Celery loses and repeats messages; the ledger does neither.

Each role has a module here and a file of the same name in `lua/`, whose functions Redis runs
atomically. `lua/common.lua` lists the keys.
"""
