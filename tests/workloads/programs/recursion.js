// Spends its time in one compiled function, which calls itself so that it is not inlined away.
function leaf(depth) {
  let sum = 0;
  for (let i = 0; i < 2000; i++) sum = (sum * 31 + i) | 0;
  return depth ? sum + leaf(depth - 1) : sum;
}

let total = 0;
for (let i = 0; i < 20000; i++) total += leaf(4);
console.log(total);
