// Grows, walks and frees trees whose nodes keep their children in growing lists.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Node { uint64_t weight; struct Node *children; size_t size, capacity; } Node;

static Node grow(uint32_t depth, uint64_t weight) {
    Node node = {weight};
    for (uint64_t branch = 0; depth > 0 && branch < 2 + weight % 3; branch++) {
        Node child = grow(depth - 1, (weight * 7 + branch) % 1009);
        if (node.size == node.capacity) node.children = realloc(node.children, sizeof(Node) * (node.capacity = node.size ? 2 * node.size : 4));
        node.children[node.size++] = child;
    }
    return node;
}

static uint64_t weigh(const Node *node) {
    uint64_t total = node->weight;
    for (size_t i = 0; i < node->size; i++) total += weigh(&node->children[i]);
    return total;
}

static void release(Node *node) {
    for (size_t i = 0; i < node->size; i++) release(&node->children[i]);
    free(node->children);
}

int main(void) {
    uint64_t total = 0;
    for (uint64_t round = 0; round < 400; round++) {
        Node tree = grow(9, round);
        total += weigh(&tree);
        release(&tree);
    }
    printf("total %" PRIu64 "\n", total);
}
