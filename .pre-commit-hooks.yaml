- id: symprior-docs
  name: symprior docs
  description: Refresh the formulas that are marked in documents.
  entry: symprior docs
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|tex|rst)$'
