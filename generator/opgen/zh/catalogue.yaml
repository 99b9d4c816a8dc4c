# The descriptions of the catalogue's operators.
Gradient of {0}.: "{0}的梯度。"
Sum.: 求和。
Difference.: 求差。
Product.: 求积。
Quotient; integers truncate.: 求商；整数向零取整。
Negation.: 取相反数。
Absolute value.: 取绝对值。
"-1, 0 or 1.": 取符号：-1、0或1。
Square.: 求平方。
Reciprocal.: 求倒数。
Square root.: 求平方根。
Reciprocal square root.: 求平方根的倒数。
Power.: 求幂。
Hypotenuse.: 求直角三角形的斜边长。
The larger of two.: 取两者中较大的。
The smaller of two.: 取两者中较小的。
Quotient rounded down.: 求商并向下取整。
Remainder with the divisor's sign.: 求余数，符号与除数相同。
Remainder with the dividend's sign.: 求余数，符号与被除数相同。
Squared difference.: 求差的平方。
Quotient, or 0 where the divisor is 0.: 求商；除数为0时得0。
Linear interpolation.: 线性插值。
x1 plus a scaled product.: x1加上缩放后的积。
x1 plus a scaled quotient.: x1加上缩放后的商。
x1 plus a multiple of x2.: x1加上x2的倍数。
x1 kept between x2 and x3.: 把x1限制在x2与x3之间。
Step function; x2 is its value at 0.: 阶跃函数；x2是它在0处的值。
x1 where the condition holds and x2 elsewhere.: 条件成立处取x1，其余取x2。
Sum of a list of tensors.: 对张量列表求和。
Conversion to fp32.: 转换为fp32。
Zeros in the input's shape.: 生成与输入同shape的全0张量。
Ones in the input's shape.: 生成与输入同shape的全1张量。
Rounds down.: 向下取整。
Rounds up.: 向上取整。
Rounds to nearest, ties to even.: 就近取整，居中时取偶数。
Rounds toward zero.: 向零取整。
Fractional part.: 取小数部分。
Exponential.: 指数函数。
exp(x) - 1.: 计算exp(x) - 1。
Natural logarithm.: 自然对数。
log(1 + x).: 计算log(1 + x)。
Base-2 logarithm.: 以2为底的对数。
Base-10 logarithm.: 以10为底的对数。
x1 * log(x2), or 0 where x1 is 0.: 计算x1 * log(x2)；x1为0时得0。
log(exp(x1) + exp(x2)).: 计算log(exp(x1) + exp(x2))。
Sine.: 正弦。
Cosine.: 余弦。
Tangent.: 正切。
Inverse sine.: 反正弦。
Inverse cosine.: 反余弦。
Inverse tangent.: 反正切。
The angle of the point (x2, x1).: 求点(x2, x1)的辐角。
Hyperbolic sine.: 双曲正弦。
Hyperbolic cosine.: 双曲余弦。
Hyperbolic tangent.: 双曲正切。
Inverse hyperbolic sine.: 反双曲正弦。
Inverse hyperbolic cosine.: 反双曲余弦。
Inverse hyperbolic tangent.: 反双曲正切。
Error function.: 误差函数。
Complementary error function.: 余误差函数。
Inverse error function.: 逆误差函数。
Equality.: 判断是否相等。
Inequality.: 判断是否不等。
Less than.: 判断是否小于。
Less than or equal.: 判断是否小于等于。
Greater than.: 判断是否大于。
Greater than or equal.: 判断是否大于等于。
Whether it is NaN.: 判断是否为NaN。
Whether it is infinite.: 判断是否为无穷。
Whether it is finite.: 判断是否有限。
Whether x1 is within a tolerance of x2.: 判断x1是否在x2的容差之内。
Both.: 逻辑与。
Either.: 逻辑或。
Exactly one.: 逻辑异或。
Negation of a truth value.: 逻辑非。
Bitwise and.: 按位与。
Bitwise or.: 按位或。
Bitwise exclusive or.: 按位异或。
Bitwise complement.: 按位取反。
Shifts left.: 左移。
Shifts right, keeping the sign.: 算术右移。
Rectified linear unit.: 线性整流函数。
ReLU capped at 6.: 上限为6的ReLU。
ReLU with a slope below zero.: 负半轴带斜率的ReLU。
ReLU whose slope is a tensor.: 斜率为张量的ReLU。
Exponential linear unit.: 指数线性单元。
Scaled ELU.: 带缩放的ELU。
Continuously differentiable ELU.: 连续可微的ELU。
Gaussian error linear unit, in its erf form.: 高斯误差线性单元（erf形式）。
GELU's sigmoid approximation.: GELU的sigmoid近似。
Logistic function.: Logistic函数。
Logarithm of the logistic function.: Logistic函数的对数。
Sigmoid linear unit.: Sigmoid线性单元。
Mish.: Mish激活函数。
log(1 + exp(x)).: 计算log(1 + exp(x))。
Softsign.: Softsign激活函数。
Shrinks toward zero.: 向零收缩。
Zero near zero.: 把零附近的值置为0。
Piecewise linear sigmoid.: 分段线性的sigmoid。
Piecewise SiLU.: 分段的SiLU。
Clips to a range.: 截断到给定范围。
Replaces values up to a threshold.: 替换不超过阈值的值。
Sum over axes.: 沿指定的轴求和。
Mean over axes.: 沿指定的轴求平均值。
Maximum over axes.: 沿指定的轴求最大值。
Minimum over axes.: 沿指定的轴求最小值。
Product over axes.: 沿指定的轴求积。
log(sum(exp(x))) over axes.: 沿指定的轴计算log(sum(exp(x)))。
Index of the first maximum.: 求第一个最大值的索引。
Index of the first minimum.: 求第一个最小值的索引。
Softmax.: Softmax函数。
Logarithm of softmax.: Softmax的对数。
Root mean square normalisation over the last axis.: 沿最后一维做均方根归一化。
Layer normalisation over the last axis.: 沿最后一维做层归一化。
Half the sum of squares.: 求平方和的一半。
Squared error.: 平方误差。
Absolute error.: 绝对误差。
