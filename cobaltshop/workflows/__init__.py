"""Use cases. Each public function is one transaction that locks the shop, then reads, then acts.

They take ids and not objects, because anything read before the lock may be out of date.
"""
