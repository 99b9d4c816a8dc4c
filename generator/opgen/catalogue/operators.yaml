# One entry an operator. Semantics follow PyTorch.
#   about, formula   required
#   dtypes           float (the default), integer, number, bits (integers and bool) or any
#   default          the dtypes used without --dtype, where fp16 and fp32 will not do
#   inputs, outputs  only where the formula's own order or roles will not do; entries as in a spec
#   attrs            name: default, or name: {the keys of a spec's attribute}
#   aliases          other names for the same maths

# Arithmetic
add: {about: Sum., formula: y = x1 + x2, dtypes: number}
sub: {about: Difference., formula: y = x1 - x2, dtypes: number, aliases: [subtract]}
mul: {about: Product., formula: y = x1 * x2, dtypes: number, aliases: [multiply]}
div: {about: Quotient; integers truncate., formula: y = x1 / x2, dtypes: number, aliases: [real_div, divide]}

# Hyperbolic functions
sinh: {about: Hyperbolic sine., formula: y = sinh(x)}
cosh: {about: Hyperbolic cosine., formula: y = cosh(x)}
tanh: {about: Hyperbolic tangent., formula: y = tanh(x)}

# Activations
relu: {about: Rectified linear unit., formula: "y = max(x, 0)", dtypes: number}
sigmoid: {about: Logistic function., formula: y = sigmoid(x)}
