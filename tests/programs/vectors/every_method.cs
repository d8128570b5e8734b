// Calls the methods of the vector types and the x86 classes on seeded edge values, and prints a hash for each name.
// With no argument, one overload of each name is tried. "all" tries every one; a class name after it prints each call.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Program
{
    static readonly Type[] Elements =
    {
        typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
        typeof(ulong), typeof(float), typeof(double), typeof(nint), typeof(nuint),
    };

    static readonly Type[] Classes =
    {
        typeof(Vector128), typeof(Vector128<>), typeof(Vector256), typeof(Vector256<>), typeof(Vector512), typeof(Vector512<>),
        typeof(Vector), typeof(Vector<>), typeof(Vector2), typeof(Vector3), typeof(Vector4), typeof(Quaternion), typeof(Plane), typeof(Matrix4x4),
        typeof(X86Base), typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42), typeof(Avx),
        typeof(Avx2), typeof(Fma), typeof(Bmi1), typeof(Bmi2), typeof(Lzcnt), typeof(Popcnt), typeof(Aes), typeof(Pclmulqdq),
    };

    static readonly double[] Reals =
    {
        0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 1e-40, 1e-310, 3e38, 1e300, 2147483648, -2147483648, 4294967296, 9.3e18,
        -9.3e18, 1.9e19, double.NaN, double.PositiveInfinity, double.NegativeInfinity,
    };

    const int BufferSize = 256;
    static readonly byte* Buffer = (byte*)NativeMemory.AlignedAlloc(BufferSize, 64);
    static ulong state, hash;
    static bool isTame, isVerbose;

    static ulong Next(ulong bound = 0)
    {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        ulong bits = (state ^ state >> 29) * 0xBF58476D1CE4E5B9;
        return bound == 0 ? bits ^ bits >> 32 : (bits >> 32) % bound;
    }

    static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

    static void FillNumber(Type type, byte* place)
    {
        int size = SizeOf(type);
        ulong top = 1UL << size * 8 - 1;
        ulong bits = isTame ? Next(2) : Next(8) switch { 0 => top, 1 => top - 1, 2 => 0 - Next(3), 3 => Next(3), 4 => Next(40), _ => Next() };
        double real = isTame ? Next(15) + 1 : Next(3) == 0 ? Reals[Next((ulong)Reals.Length)] : (long)Next() / 1e16;
        if (type == typeof(float))
            bits = BitConverter.SingleToUInt32Bits((float)real);
        else if (type == typeof(double))
            bits = BitConverter.DoubleToUInt64Bits(real);
        for (int i = 0; i < size; i++)
            place[i] = (byte)(bits >> 8 * i);
    }

    // The type of the numbers that a value is made of, or null.
    static Type ElementOf(Type type)
    {
        if (Array.IndexOf(Elements, type) >= 0)
            return type;
        if (!type.IsValueType || type.IsByRefLike || type.IsEnum || type.Namespace == "System")
            return null;
        return type.IsGenericType ? type.GenericTypeArguments[0] : typeof(float);
    }

    static object MakeArgument(ParameterInfo parameter, object previous)
    {
        Type type = parameter.ParameterType;
        if (type.IsPointer)
            return (nint)Buffer;
        if (type.IsEnum)
            return Enum.ToObject(type, Next(type == typeof(MidpointRounding) ? 5UL : 32UL));
        if (parameter.Name == "scale" && type == typeof(byte))
            return (byte)(Next(9) == 0 ? 3 : 1 << (int)Next(4));
        byte* bytes = stackalloc byte[64];
        Type element = ElementOf(type);
        for (int offset = 0; offset < SizeOf(type); offset += SizeOf(element))
            FillNumber(element, bytes + offset);
        return previous?.GetType() == type && Next(6) == 0 ? previous : RuntimeHelpers.Box(ref *bytes, type.TypeHandle);
    }

    static void Mix(ulong bits)
    {
        hash = (hash ^ bits) * 0x100000001B3;
        hash ^= hash >> 31;
        if (isVerbose)
            Console.Write(" " + bits.ToString("x", CultureInfo.InvariantCulture));
    }

    // Which NaN an operation gives is not defined, nor are the upper lanes of an unsafe widening. The low bits of an estimate
    // depend on the processor, and on CoreCLR those of Exp and its kin depend on the tier.
    static void MixValue(object value, string name)
    {
        if (value is ITuple tuple)
        {
            for (int i = 0; i < tuple.Length; i++)
                MixValue(tuple[i], name);
            return;
        }
        if (value is null or bool)
        {
            Mix(value is true ? 1UL : 0UL);
            return;
        }
        Type element = ElementOf(value.GetType());
        int size = SizeOf(element), end = name.EndsWith("Unsafe", StringComparison.Ordinal) ? size : SizeOf(value.GetType());
        fixed (byte* bytes = &Unsafe.As<StrongBox<byte>>(value).Value)
        {
            for (int offset = 0; offset < end; offset += size)
            {
                ulong bits = 0;
                for (int i = 0; i < size; i++)
                    bits |= (ulong)bytes[offset + i] << 8 * i;
                double real = element == typeof(float) ? *(float*)&bits : element == typeof(double) ? *(double*)&bits : 0;
                bits >>= name is "Exp" or "Sin" or "Cos" or "SinCos" ? 12 : 0;
                Mix(double.IsNaN(real) ? ulong.MaxValue : name.StartsWith("Reciprocal", StringComparison.Ordinal) ? (ulong)(real * 7 + 0.05) : bits);
            }
        }
    }

    // Reflection alone would run the method's own body, and in the baseline tier, whatever the mode.
    static MethodInfo CallerOf(MethodInfo method)
    {
        Type[] parameters = Array.ConvertAll(method.GetParameters(), parameter => parameter.ParameterType);
        if (method.Name == "Compare") // CoreCLR's optimiser gets a mode that is not constant wrong.
            return method;
        var caller = new DynamicMethod(method.Name, method.ReturnType, parameters, typeof(Program));
        ILGenerator code = caller.GetILGenerator();
        for (short i = 0; i < parameters.Length; i++)
            code.Emit(OpCodes.Ldarg, i);
        code.Emit(OpCodes.Call, method);
        code.Emit(OpCodes.Ret);
        return caller;
    }

    static void Call(MethodInfo method, MethodInfo caller)
    {
        ParameterInfo[] parameters = method.GetParameters();
        var arguments = new object[parameters.Length];
        for (int i = 0; i < BufferSize; i += 8)
            *(ulong*)(Buffer + i) = Next();
        for (int i = 0; i < arguments.Length; i++)
        {
            string name = method.Name;
            isTame = name.StartsWith("Reciprocal", StringComparison.Ordinal) || name.EndsWith("Native", StringComparison.Ordinal) ||
                (parameters[i].Name == "index" && (name.StartsWith("Gather", StringComparison.Ordinal) || Next(2) == 0));
            arguments[i] = MakeArgument(parameters[i], i > 0 && !isTame ? arguments[i - 1] : null);
            if (isVerbose)
                Console.Write((i == 0 ? "\n" + method : "") + " " + (parameters[i].ParameterType.IsPointer ? "*" : arguments[i]));
        }
        try
        {
            MixValue(caller.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null), method.Name);
        }
        catch (Exception exception) when (exception is ArgumentException or ArithmeticException)
        {
            Mix(exception is ArgumentException ? 1UL : 2UL);
        }
        for (int i = 0; i < 64 && method.ReturnType == typeof(void) | method.Name == "MultiplyNoFlags"; i += 8)
            Mix(*(ulong*)(Buffer + i));
    }

    static bool CanCall(MethodInfo method)
    {
        foreach (ParameterInfo parameter in method.GetParameters())
        {
            Type type = parameter.ParameterType;
            if (!type.IsPointer && !type.IsEnum && ElementOf(type) == null)
                return false;
        }
        return method.Name is not ("CpuId" or "get_IsHardwareAccelerated");
    }

    // Generic methods and classes stand for an overload for each element.
    static SortedDictionary<string, List<Func<MethodInfo>>> OverloadsOf(Type type)
    {
        var overloads = new SortedDictionary<string, List<Func<MethodInfo>>>(StringComparer.Ordinal);
        MethodInfo[] methods = type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly);
        Array.Sort(methods, (a, b) => a.MetadataToken - b.MetadataToken);
        foreach (MethodInfo method in methods)
        {
            if (!overloads.TryGetValue(method.Name, out var list))
                overloads[method.Name] = list = new();
            if (!method.ContainsGenericParameters)
                list.Add(() => method);
            else
                foreach (Type element in Elements)
                    list.Add(() => Instantiate(method, element));
        }
        return overloads;
    }

    // Null where the element breaks a constraint.
    static MethodInfo Instantiate(MethodInfo method, Type element)
    {
        if (method.IsGenericMethod && !Array.TrueForAll(method.GetGenericArguments()[0].GetGenericParameterConstraints(),
                constraint => !constraint.IsInterface || element.GetInterface(constraint.Name) != null))
            return null;
        if (!method.IsGenericMethod)
            return (MethodInfo)method.DeclaringType.MakeGenericType(element).GetMemberWithSameMetadataDefinitionAs(method);
        return method.GetGenericArguments().Length == 1 ? method.MakeGenericMethod(element) : method.MakeGenericMethod(element, typeof(short));
    }

    static void Try(Type type, bool triesAll)
    {
        foreach (var (name, overloads) in OverloadsOf(type))
        {
            state = hash = (ulong)type.FullName.Length;
            foreach (char letter in name)
                state = state * 31 + letter;
            int tried = 0;
            for (int i = 0, first = (int)Next((ulong)overloads.Count); i < overloads.Count && (triesAll || tried == 0); i++)
            {
                MethodInfo method = overloads[(first + i) % overloads.Count]();
                if (method == null || !CanCall(method))
                    continue;
                tried++;
                MethodInfo caller = CallerOf(method);
                for (int round = 0; round < 24; round++)
                    Call(method, caller);
            }
            if (tried > 0)
                Console.WriteLine((type.DeclaringType?.Name ?? "") + type.Name + "." + name + " " + ((uint)hash).ToString("x8", CultureInfo.InvariantCulture));
        }
        if (type.GetNestedType("X64") is Type nested)
            Try(nested, triesAll);
    }

    static void Main(string[] args)
    {
        isVerbose = args.Length > 1;
        foreach (Type type in Classes)
        {
            if (!isVerbose || type.Name == args[1])
                Try(type, args.Length > 0);
        }
    }
}
