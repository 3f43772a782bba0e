from symprior import transform


def law_of(text):
    return transform(f"x ~ {text}", "z = x", check=False).distribution
