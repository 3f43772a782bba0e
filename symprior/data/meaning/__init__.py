"""What columns, statistics and single numbers mean for a model.

- Observations: `decimals` and `pins` say which exact number a float is. `observations` holds them
  to the support, and sums over them by `exact_sums` or `data_sums`, to the digits of `precision`.
- Statistics alone: `stated_statistics` derives some from others, and `feasibility` tests them.
- Values for symbols: `keywords` reads them, and `fixed_numbers` holds them to their ranges.
  `result_at_values` and `sweeps` evaluate a result there.
"""
