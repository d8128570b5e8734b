/* Calls Shop.cs from C, and is called back.
 *
 *     cc host.c $(pkg-config --cflags --libs vitro) -o host && ./host bin/Release/net11.0/Shop.dll */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vitro.h>

static void check(VitroError *error)
{
    if (error) {
        fprintf(stderr, "%s\n", error->details);
        exit(1);
    }
}

static double price_of(const char *item)
{
    return strcmp(item, "tea") == 0 ? 4 : 10;
}

int main(int count, char **arguments)
{
    VitroAssembly *shop;
    VitroType *cart_type;
    VitroMethod *constructor, *add, *to_string;
    check(vitro_start(count > 1 ? arguments[1] : "Shop.dll", &shop));
    check(vitro_expose("price_of", (VitroFunction)price_of));
    check(vitro_find_type(shop, "Cart", &cart_type));
    check(vitro_find_method(cart_type, ".ctor", &constructor));
    check(vitro_find_method(cart_type, "Add(string, int)", &add));
    check(vitro_find_method(cart_type, "ToString", &to_string));

    VitroValue cart, summary, tea = {VITRO_TEXT, .text = "tea"};
    check(vitro_call(constructor, &(VitroValue){VITRO_TEXT, .text = "Ada"}, 1, &cart));
    check(vitro_call(add, (VitroValue[]){cart, tea, {VITRO_INTEGER, .integer = 3}}, 3, NULL));

    /* An exception comes back as an error. */
    VitroError *error = vitro_call(add, (VitroValue[]){cart, tea, {VITRO_INTEGER, .integer = -1}}, 3, NULL);
    printf("refused: %s\n", error->type);
    vitro_error_free(error);

    char *text;
    check(vitro_call(to_string, &cart, 1, &summary));
    check(vitro_read_string(summary.object, &text, NULL));
    puts(text);
    free(text);
    vitro_release(summary.object);
    vitro_release(cart.object);
    check(vitro_shut_down());
    return 0;
}
