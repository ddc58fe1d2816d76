//! Agent hosts' hook protocols, as thin adapters around the guard.
