"""The verbs. `common` says how each is built: it reads, computes, narrates, and is checked."""
