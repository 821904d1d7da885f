#include <cstdio>
#include <random>
using namespace std;

struct Node {
    int key, size;
    unsigned priority;
    Node *left, *right;
};

int size(Node* t) { return t ? t->size : 0; }
Node* counted(Node* t) { return t->size = 1 + size(t->left) + size(t->right), t; }

void split(Node* t, int key, Node*& a, Node*& b) {
    if (!t) a = b = nullptr;
    else if (t->key < key) split(t->right, key, t->right, b), a = counted(t);
    else split(t->left, key, a, t->left), b = counted(t);
}

Node* join(Node* a, Node* b) {
    if (!a || !b) return a ? a : b;
    if (a->priority > b->priority) return a->right = join(a->right, b), counted(a);
    return b->left = join(a, b->left), counted(b);
}

int main() {
    mt19937 rng(22);
    Node *root = nullptr, *a, *b;
    long long ranks = 0;
    for (int i = 0; i < 200000; i++) {
        int key = rng() % 1000000000;
        split(root, key, a, b);
        ranks += size(a);
        root = join(join(a, new Node{key, 1, unsigned(rng()), nullptr, nullptr}), b);
    }
    printf("%lld\n", ranks);
}
