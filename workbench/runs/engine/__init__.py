"""What every kind of run stands on: the queue, the job that asks and stores, and its clients."""
