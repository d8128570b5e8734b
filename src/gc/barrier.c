/* gc/barrier.c: the write barrier for many words at once. */
#include "gc/space.h"

/* Two words. An 8-aligned access to it may be split, but only between the words. */
typedef uintptr_t WordPair __attribute__((vector_size(16), aligned(8)));

static inline void move_word(uint8_t *to, const uint8_t *from)
{
    *(volatile uintptr_t *)to = *(const uintptr_t *)from;
}

static inline void move_pair(uint8_t *to, const uint8_t *from)
{
    *(volatile WordPair *)to = *(const WordPair *)from;
}

/* memmove itself may copy by bytes, and another thread could then read half a reference. */
static void move_words(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t paired = size & ~(sizeof(WordPair) - 1);
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        for (size_t done = 0; done < paired; done += sizeof(WordPair))
            move_pair(to + done, from + done);
        if (paired < size)
            move_word(to + paired, from + paired);
    } else {
        if (paired < size)
            move_word(to + paired, from + paired);
        for (size_t left = paired; left; left -= sizeof(WordPair))
            move_pair(to + left - sizeof(WordPair), from + left - sizeof(WordPair));
    }
}

void gc_move(void *destination, const void *source, size_t size)
{
    move_words(destination, source, size);
    if (!space_contains(destination))
        return;
    uintptr_t end = (uintptr_t)destination + size;
    for (uintptr_t card = (uintptr_t)destination & ~(uintptr_t)(CARD_SIZE - 1); card < end; card += CARD_SIZE)
        gc_mark_card((void *)card);
}
