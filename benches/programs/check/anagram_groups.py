import random

random.seed(33)
text = "".join(random.choices("abcdefghijkl ", k=900000))
groups = {}
for word in text.split():
    key = "".join(sorted(word))
    groups.setdefault(key, []).append(word.upper()[::-1])
leaders = sorted(min(words) for words in groups.values())
print(len(groups), sum(i * ord(word[-1]) for i, word in enumerate(leaders)))
