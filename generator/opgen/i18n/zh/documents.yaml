# The sentences of an operator's README and aclnn page.
Input: 输入
Output: 输出
Attribute: 属性
Subgraph: 子图
"{0} (dynamic)": "{0}（动态）"
All types: 全部类型
None.: 无
A subgraph.: 子图。
An input tensor.: 输入张量。
An output tensor.: 输出张量。
An attribute.: 属性。
Optional.: 可选。
Required.: 必选。
It is changed in place.: 原地更新。
Still to be described.: 待补充。
"{0} in the formula.": 公式中的{0}。
The default is {0}.: 默认值为{0}。
Computes {0} by the formula below.: 按下面的公式计算{0}。
The shapes of the outputs are known only at run time.: 输出的shape在运行时才能确定。
It can be called only in a graph.: 只能在图模式下调用。
"The example does not run on {0}, which has no ge::Session. Build an offline model there.": "{0}不支持ge::Session，样例不能在其上运行，须改为编译离线模型。"
The shapes of {0} must broadcast together.: "{0}的shape须满足broadcast关系。"
The shapes of {0} must be equal.: "{0}的shape须相同。"
A tensor has at most 8 dimensions.: 张量最多8维。
"{0} has one element.": "{0}只有一个元素。"
"{0} has the shape ({1}).": "{0}的shape为({1})。"
The lists are equally long, and hold at most 128 tensors.: 各列表长度相同，最多包含128个张量。
Each axis in {0} is from -rank to rank - 1, and is given once.: "{0}中的每个轴取值为-rank到rank - 1，且不能重复。"
The data types of {0} must be equal.: "{0}的数据类型须相同。"
The data types of {0} are one of {1}.: "{0}的数据类型组合为以下之一：{1}。"
"{0} does not support {1}.": "{0}不支持{1}。"
"{0} must be one of {1}.": "{0}只能取{1}。"
"{0} must be from {1} to {2}.": "{0}的取值范围为{1}到{2}。"

# examples/while.yaml, if.yaml and case.yaml
Runs the subgraph body again and again, for as long as the subgraph cond holds.: 只要子图cond成立，就反复执行子图body。
The values before the first iteration.: 第一次迭代之前的值。
The values after the last iteration.: 最后一次迭代之后的值。
Tells from the current values whether to go on.: 根据当前的值判断是否继续。
Computes the next values from the current ones.: 由当前的值计算下一次的值。
How many iterations may run at once.: 可同时执行的迭代数。
Runs one of two subgraphs, chosen by a condition.: 按条件执行两个子图之一。
The condition.: 条件。
The inputs of the chosen subgraph.: 所选子图的输入。
The outputs of the chosen subgraph.: 所选子图的输出。
Runs if the condition holds.: 条件成立时执行。
Runs if it does not.: 条件不成立时执行。
Runs one of several subgraphs, chosen by an index.: 按索引执行多个子图之一。
Which subgraph to run.: 要执行的子图的索引。
The subgraphs to choose from.: 可供选择的子图。
