"""What several verbs share.

A verb reads, computes, narrates, and attaches the definitions of its result:

1. `arguments` turns what the user passed into models.
2. The mathematics takes models and `Assumptions`, and returns frozen records. Each record carries
   the assumptions under which it holds. None of this code sees the page.
3. The modules in `steps/` write those records into a `Work`. They choose letters, words and
   spellings, and what is too long to show. They find nothing new.
4. `definitions` says what the result means, so that `running.run` can check it.
"""
