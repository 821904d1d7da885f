import random

random.seed(32)
trie = {}
shared = 0
for _ in range(50000):
    word = "".join(random.choices("abcde", k=10))
    node = trie
    for letter in word:
        if letter in node:
            shared += 1
        else:
            node[letter] = {}
        node = node[letter]
print(shared)
