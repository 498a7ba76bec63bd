"""The kinds of run, one module or package each, and what they share: the job, its clients and the queue."""
