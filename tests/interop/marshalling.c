/* The C side of marshalling.cs. Most cases reach one of these functions under several declarations. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    int32_t is_adult;
    double height;
} Person;

intptr_t echo(intptr_t value)
{
    return value;
}

double echo_double(double value)
{
    return value;
}

void copy(void *destination, const void *source, size_t size)
{
    memcpy(destination, source, size);
}

/* Copies what a pointer that is passed by reference points at. */
void copy_through(void *destination, void *const *source, size_t size)
{
    memcpy(destination, *source, size);
}

void *duplicate(const void *source, size_t size)
{
    return memcpy(malloc(size), source, size);
}

void replace(void **pointer, const void *source, size_t size)
{
    free(*pointer);
    *pointer = duplicate(source, size);
}

void list_names(char ***names, int16_t *count)
{
    char *list[] = {strdup("Ada"), NULL, strdup("Zoë")};
    *names = duplicate(list, sizeof(list));
    *count = 3;
}

void exchange(intptr_t *place, intptr_t value)
{
    *place = value;
}

int32_t fail_with(int32_t code)
{
    if (code)
        errno = code;
    return -1;
}

int32_t status_and_text(int32_t status, char **text)
{
    *text = status < 0 ? NULL : strdup("fine");
    return status;
}

Person grow(Person person, double amount)
{
    return (Person){strdup(person.name), person.is_adult ? 0 : 256, person.height + amount};
}

intptr_t call(intptr_t (*function)(intptr_t, intptr_t, intptr_t), intptr_t first, intptr_t second, intptr_t third)
{
    return function(first, second, third);
}

Person call_with_person(Person (*function)(Person))
{
    return function((Person){"Kim", 1, 1.5});
}

void call_on_threads(void *(*function)(void *))
{
    pthread_t threads[3];
    for (size_t index = 0; index < 3; index++)
        pthread_create(&threads[index], NULL, function, (void *)(index + 1));
    for (size_t index = 0; index < 3; index++)
        pthread_join(threads[index], NULL);
}
