# shellcheck shell=bash disable=SC2016,SC2154
# vitro il.

# Leaves stdout with single spaces, so that the tests do not depend on its columns.
il() {
    run il "$@"
    sed -i 's/^ *//; s/  */ /g' stdout
}

compile_sample() {
    compile sample 'using System.Collections.Generic;
namespace Shop {
[Flags] enum Size { Small = 1 }
struct Point { public int X; }
class Order<T> {
    int Count { get; set; }
    object Total(int price, Point point, Size size) {
        object box = price;
        Console.WriteLine(point.ToString() + size.HasFlag(Size.Small));
        int[] items = new int[(int)box];
        Func<int> count = () => items.Length;
        return count;
    }
    object Hold<U>(T item, U other, ref int[,] grid) => other == null ? item : new List<T[]>(grid[0, 1]);
    IEnumerable<double> Numbers(long kind) {
        yield return kind == 5_000_000_000 ? 0.1 : float.NaN;
    }
    void Guard(int kind) {
        try { switch (kind) { case 0: case 2: Console.Write("a\"\n\u001b[2J"); break; case 1: Count = 300; break; } }
        catch (FormatException) when (kind > 0) { }
        catch (Exception) { Local(); }
        finally { Count = -5; }
        static void Local() { }
    }
} }' -target:library -warn:0
}

test_source_and_marks() {
    compile_sample
    il sample.dll Total
    expect_status 0
    expect_text stdout '.method private hidebysig instance object Total(int32 price, valuetype Shop.Point point,' \
        '.locals init ([0] object V_0' '// box' \
        'box [System.Runtime]System.Int32 // <-- box: int, 24 bytes' \
        'callvirt instance string [System.Runtime]System.Object::ToString() // <-- box: Point, 24 bytes' \
        'box Shop.Size // <-- box: Size, which optimised .NET removes' \
        'unbox.any [System.Runtime]System.Int32 // <-- unbox: int' \
        '<-- new array: int[], 24 bytes and 4 for each element' '<-- new delegate: Func<int>, 56 bytes' \
        '<-- new closure: ' '// lambda in Order<T>.Total'
    [[ $(grep -A 2 -F '// 9: object box = price;' stdout) == *$'\n'*ldarg.1$'\n'*box* ]] || fail "line 9 is misplaced"
    expect_no_text stdout Guard
}

test_extension_members_and_operators_have_their_own_names() {
    compile sample 'class Tally {
    public void operator +=(int more) { }
    public void operator ++() { }
    public static Tally operator checked *(Tally one, Tally other) => one;
    public static Tally operator *(Tally one, Tally other) => one;
    public static int get_Plain() => 0;
}
static class Texts {
    extension(string text) {
        public bool IsEmpty => text.Length == 0;
        public char this[bool last] => text[0];
        public static string operator -(string other) => other;
    }
}' -target:library
    il sample.dll
    expect_text stdout '// Tally.operator +=,' '// Tally.operator ++,' '// Tally.operator checked *,' '// Tally.get_Plain,' \
        '// Texts.IsEmpty.get,' '// Texts.this[].get,' '// Texts.operator -,' '// extension block of Texts.IsEmpty.get,'
    il sample.dll IsEmpty
    [[ $(grep -c '^\.method' stdout) == 1 ]] || fail "the block's description is listed too"
}

test_notation() {
    compile_sample
    il sample.dll
    expect_text stdout 'instance object Hold<U>(!T item, !!U other, int32[0...,0...]& grid) cil managed' \
        'box !!U // <-- box: U, which optimised .NET removes' 'box !T // <-- box: T, if it is a value type' \
        'newobj instance void class [System.Collections]System.Collections.Generic.List`1<!T[]>::.ctor(int32)' \
        'call instance int32 int32[0...,0...]::Get(int32, int32)' \
        "ldfld int32 class Shop.Order\`1<!T>::'<Count>k__BackingField'" \
        'ldc.i8 0x12a05f200' 'ldc.r8 0.1' 'ldc.r8 (00 00 00 00 00 00 F8 FF)' 'ldc.i4 0x12c' 'ldc.i4.s -5' \
        'ldstr "a\"\n\033[2J"' 'switch (IL_'
    il sample.dll Order.Guard
    [[ $(grep -xE '[{}]|\.try|filter|finally|catch .*' stdout | head -n 19 | tr '\n' ' ') == \
        '{ .try { .try { } filter { } { } catch [System.Runtime]System.Exception { } } finally { } } ' ]] ||
        fail "the handlers are not nested"
}

test_names() {
    local name
    compile_sample
    for name in Numbers 'Shop.Order<T>.Numbers(long)' 'Shop.Order`1::Numbers' 'Num*' Order; do
        il sample.dll "$name"
        expect_text stdout 'Numbers(int64 kind)' 'MoveNext()'
    done
    il sample.dll Count Local Order.Order
    [[ $(grep -c '^\.method' stdout) == 4 ]] || fail "there are not four methods"
    run il sample.dll Totl
    expect_refusal "there is no method 'Totl'; the nearest is Shop.Order.Total"
    run il sample.dll Totl Guard
    expect_message Totl
    expect_text stdout Guard
}

test_without_source() {
    compile_sample
    echo >>sample.cs
    il sample.dll Total
    expect_text stdout 'sample.cs, which has changed since it was compiled'
    rm sample.cs
    il sample.dll Total
    expect_text stdout 'sample.cs, which was not found' '// line 9'
    rm sample.pdb
    il sample.dll Total
    expect_text stdout '<-- box: int, 24 bytes'
    expect_no_text stdout '// line'
}

test_a_pipe_that_does_not_block_gets_the_whole_report() {
    local library
    library=$("$top/scripts/dotnet-path" framework)/System.Collections.dll
    "$vitro" il "$library" >whole
    { dd oflag=nonblock count=0 status=none && "$vitro" il "$library"; } | { read -r && sleep 0.2 && cat; } >rest
    tail -n +2 whole | cmp - rest
}
