// Type definitions that no compiler writes are refused when they are loaded, in CoreCLR's words.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using static System.Reflection.GenericParameterAttributes;
using I = System.Reflection.MethodImplAttributes;
using M = System.Reflection.MethodAttributes;
using T = System.Reflection.TypeAttributes;

const T Interface = T.Interface | T.Abstract;
const M Virtual = M.Public | M.Virtual, Fresh = Virtual | M.NewSlot, Abstract = Fresh | M.Abstract, Static = M.Public | M.Static;
const M Special = M.Public | M.SpecialName | M.RTSpecialName;
const int CStruct = 0, CUnion = 1;

Try("a sound class", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); a.Method("Run", Virtual); });
Try("an abstract method left out", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); });
Try("an abstract method hidden", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); a.Method("Run", Virtual | M.NewSlot); });
Try("an interface method left out", a => { a.Type("Subject"); a.Implements(a.Core("IDisposable")); });
Try("the same in a struct", a => { a.Struct("Subject"); a.Implements(a.Core("IDisposable")); });
Try("the same in an abstract class", a => { a.Type("Subject", T.Abstract); a.Implements(a.Core("IDisposable")); });
Try("the same in its heir", a => { var b = a.Type("Base", T.Abstract); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); });
Try("an heir that supplies it", a => { var b = a.Type("Base", T.Abstract); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); a.Method("Dispose", Virtual | M.NewSlot); });
Try("a default implementation", a => { var i = a.Type("IRun", Interface); a.Method("Run", Virtual | M.NewSlot); a.Type("Subject"); a.Implements(i); });
Try("a static abstract method left out", a => { var i = a.Type("IRun", Interface); a.Method("Run", Virtual | M.Abstract | M.Static); a.Type("Subject"); a.Implements(i); });
Try("a base that is refused", a => { var b = a.Type("Base"); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); });
Try("a field that is refused", a => { var s = a.Struct("Part"); a.Implements(a.Core("IDisposable")); a.Type("Subject"); a.Field(t => t.Type(s, true)); });

Try("an abstract method in a concrete class", a => { a.Type("Subject"); a.Method("Run", Abstract); });
Try("abstract but not virtual", a => { a.Type("Subject", T.Abstract); a.Method("Run", M.Public | M.Abstract); });
Try("static and virtual", a => { a.Type("Subject"); a.Method("Run", Virtual | M.Static); });
Try("an instance field in an interface", a => { a.Type("Subject", Interface); a.Field(t => t.Int32()); });
Try("too many fields", a => { a.Type("Subject"); for (int count = 0; count < 65536; count++) a.Field(t => t.Byte()); });
Try("a method in an enum", a => { a.Type("Subject", T.Sealed, a.Core("Enum")); a.Field(t => t.Int32()); a.Method("Run", M.Public); });
Try("an abstract method with a body", a => { a.Type("Subject", T.Abstract); a.Method("Run", Abstract, hasBody: true); });
Try("a runtime method with a body", a => { a.Type("Subject"); a.Method("Run", M.Public, how: I.Runtime); });
Try("a runtime method outside a delegate", a => { a.Type("Subject"); a.Method("Run", M.Public, how: I.Runtime, hasBody: false); });
Try("a strange method of a delegate", a => { a.Type("Subject", T.Sealed, a.Core("MulticastDelegate")); a.Method("Run", M.Public, how: I.Runtime, hasBody: false); });
Try("a delegate with no methods", a => a.Type("Subject", T.Sealed, a.Core("MulticastDelegate")));
Try("a gap in an imported interface", a => { a.Type("Subject", Interface | T.Import); a.Method("_VtblGap1_2", Special, how: I.Runtime, hasBody: false); });
Try("an internal call with a body", a => { a.Type("Subject"); a.Method("Run", Static, how: I.InternalCall); });
Try("a plain method with no body", a => { a.Type("Subject"); a.Method("Run", M.Public, hasBody: false); });
Try("a virtual import", a => { a.Type("Subject"); a.Method("Run", Virtual | M.PinvokeImpl, hasBody: false); });
Try("an import in a generic type", a => { a.Type("Subject"); a.Variable(None); a.Method("Run", Static | M.PinvokeImpl, hasBody: false); });
Try("a virtual constructor", a => { a.Type("Subject"); a.Method(".ctor", Special | M.Virtual); });
Try("a constructor in an interface", a => { a.Type("Subject", Interface); a.Method(".ctor", Special); });
Try("a constructor of another name", a => { a.Type("Subject"); a.Method("Run", Special); });
Try("a constructor with a result", a => { a.Type("Subject"); a.Method(".ctor", Special, result: t => t.Int32()); });
Try("a class constructor with a parameter", a => { a.Type("Subject"); a.Method(".cctor", Special | M.Static, t => t.Int32()); });
Try("a method with no name", a => { a.Type("Subject"); a.Method("", M.Public); });
Try("a method of no access", a => { a.Type("Subject"); a.Method("Run", M.MemberAccessMask); });
Try("a synchronized method in a struct", a => { a.Struct("Subject"); a.Method("Run", M.Public, how: I.Synchronized); });
Try("an enum with no field", a => a.Type("Subject", T.Sealed, a.Core("Enum")));
Try("an enum with two fields", a => { a.Type("Subject", T.Sealed, a.Core("Enum")); a.Field(t => t.Int32()); a.Field(t => t.Int32()); });
Try("an enum of strings", a => { a.Type("Subject", T.Sealed, a.Core("Enum")); a.Field(t => t.String()); });
Try("an enum with an interface", a => { var i = a.Type("IMark", Interface); a.Type("Subject", T.Sealed, a.Core("Enum")); a.Field(t => t.Int32()); a.Implements(i); });

Try("a final method overridden", a => { var b = a.Type("Base"); a.Method("Run", Virtual | M.Final); a.Type("Subject", 0, b); a.Method("Run", Virtual); });
Try("an override less visible", a => { var b = a.Type("Base"); a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Method("Run", M.Family | M.Virtual); });
Try("an explicit override of another signature", a => { a.Type("Subject"); a.Overrides(a.Method("Run", Virtual), a.Method("Walk", Virtual, t => t.Int32())); });
Try("an explicit override of a plain method", a => { var b = a.Type("Base"); var run = a.Method("Run", M.Public); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); });
Try("an explicit override by a plain method", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", M.Public)); });
Try("two explicit overrides", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); a.Overrides(run, a.Method("Crawl", Virtual)); });
Try("an explicit override of a stranger", a => { a.Type("IRun", Interface); var run = a.Method("Run", Abstract); a.Type("Subject"); a.Overrides(run, a.Method("Walk", Virtual)); });
Try("an override of a hidden method", a => { var b = a.Type("Base"); a.Method("Run", M.Private | M.Virtual | M.CheckAccessOnOverride); a.Type("Subject", 0, b); a.Method("Run", Virtual); });
Try("an explicit override of a hidden method", a => { var b = a.Type("Base"); var run = a.Method("Run", M.Private | M.Virtual | M.CheckAccessOnOverride); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); });
Try("a protected override of an internal method", a => { var b = a.Type("Base"); a.Method("Run", M.Assembly | M.Virtual); a.Type("Subject", 0, b); a.Method("Run", M.Family | M.Virtual); });
Try("an explicit override by an inherited method", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); var walk = a.Method("Walk", Virtual); a.Type("Subject", 0, b); a.Overrides(run, walk); });
Try("an explicit override by a static method", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Static)); });
Try("an explicit override of nothing", a => { var b = a.Type("Base"); a.Type("Subject", 0, b); a.Overrides(a.Member(b, "Run"), a.Method("Walk", Virtual)); });
Try("the same in an interface", a => { var i = a.Type("IRun", Interface); a.Type("Subject"); a.Implements(i); a.Overrides(a.Member(i, "Run"), a.Method("Walk", Virtual)); });
Try("an explicit override of itself", a => { a.Type("Subject"); var run = a.Method("Run", Virtual); a.Overrides(run, run); });
Try("a chain of explicit overrides", a => { a.Type("Subject"); var run = a.Method("Run", Virtual); var walk = a.Method("Walk", Virtual); a.Overrides(run, walk); a.Overrides(walk, a.Method("Crawl", Virtual)); });
Try("two explicit overrides by different tokens", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); a.Overrides(a.Member(b, "Run"), a.Method("Crawl", Virtual)); });
Try("two explicit overrides of one slot", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); var m = a.Type("Middle", 0, b); var again = a.Method("Run", Virtual); a.Type("Subject", 0, m); a.Overrides(run, a.Method("Walk", Virtual)); a.Overrides(again, a.Method("Crawl", Virtual)); });
Try("one explicit override twice", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); var walk = a.Method("Walk", Virtual); a.Overrides(run, walk); a.Overrides(run, walk); });
Try("an interface's override that is not final", a => { var i = a.Type("IRun", Interface); var run = a.Method("Run", Abstract); a.Type("Subject", Interface); a.Implements(i); a.Overrides(run, a.Method("Walk", Virtual)); });
Try("an explicit override of Invoke", a => { a.Type("Subject", T.Sealed, a.Core("MulticastDelegate")); a.Method(".ctor", Special, how: I.Runtime, hasBody: false); a.Overrides(a.Method("Invoke", Fresh, how: I.Runtime, hasBody: false), a.Method("Walk", Virtual)); });
Try("an explicit override of another instantiation", a => { var i = a.Type("IRun", Interface); a.Variable(None); a.Method("Run", Fresh); a.Type("Subject"); a.Implements(a.Of(i, t => t.Int32())); a.Overrides(a.Member(a.Of(i, t => t.Int64()), "Run"), a.Method("Walk", Virtual)); });
Try("a wider result", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual, result: t => t.String()); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Run", Fresh, result: t => t.Object())); });
Try("a narrower result", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual, result: t => t.Object()); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Run", Fresh, result: t => t.String())); });
Try("a narrower result in a struct", a => { var run = a.Member(a.Core("Object"), "ToString", t => t.String()); a.Struct("Subject"); a.Overrides(run, a.Method("Run", Fresh, result: t => t.Object())); });
Try("a result of another sign", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual, result: t => t.Int32()); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Run", Fresh, result: t => t.UInt32())); });
foreach (var (what, inherited, own) in new[] { ("a constraint added", None, ReferenceTypeConstraint), ("a constraint dropped", ReferenceTypeConstraint, None), ("new() for struct", NotNullableValueTypeConstraint, DefaultConstructorConstraint), ("ref structs no longer allowed", AllowByRefLike, None) })
{
    Try($"{what} by an override", a => { var b = a.Type("Base"); a.Generic("Run", Virtual, inherited); a.Type("Subject", 0, b); a.Generic("Run", Virtual, own); });
    Try($"{what} by an implementation", a => { var i = a.Type("IRun", Interface); a.Generic("Run", Abstract, inherited); a.Type("Subject"); a.Implements(i); a.Generic("Run", Virtual, own); });
}
Try("a constraint added by an explicit override", a => { var b = a.Type("Base"); var run = a.Generic("Run", Virtual, None); a.Type("Subject", 0, b); a.Overrides(run, a.Generic("Walk", Virtual, None, a.Core("IDisposable"))); });
Try("the same of an interface's method", a => { var i = a.Type("IRun", Interface); var run = a.Generic("Run", Abstract, None); a.Type("Subject"); a.Implements(i); a.Overrides(run, a.Generic("Walk", Virtual, None, a.Core("IDisposable"))); });
Try("the same of its own method", a => { a.Type("Subject"); a.Overrides(a.Generic("Run", Virtual, None), a.Generic("Walk", Virtual, None, a.Core("IDisposable"))); });
Try("a constraint to Object added", a => { var b = a.Type("Base"); a.Generic("Run", Virtual, None); a.Type("Subject", 0, b); a.Generic("Run", Virtual, None, a.Core("Object")); });

Try("a sealed base", a => a.Type("Subject", 0, a.Core("String")));
Try("a struct for a base", a => a.Type("Subject", T.Sealed, a.Core("Guid")));
Try("an interface for a base", a => a.Type("Subject", 0, a.Core("IDisposable")));
Try("a class for an interface", a => { a.Type("Subject"); a.Implements(a.Core("Exception")); });
Try("a variable for a base", a => { a.Type("Subject", 0, a.Spec(t => t.GenericTypeParameter(0))); a.Variable(None); }, false);
Try("a variable for an interface", a => { a.Type("Subject"); a.Variable(None); a.Implements(a.Spec(t => t.GenericTypeParameter(0))); }, false);
Try("no base", a => a.Define("Subject", T.Public, default));
Try("itself for a base", a => a.Type("Subject", 0, MetadataTokens.TypeDefinitionHandle(2)));
Try("an interface with a base", a => a.Type("Subject", Interface, a.Core("Exception")));
Try("an interface on Object", a => a.Type("Subject", Interface, a.Core("Object")));
Try("an interface that is not abstract", a => a.Type("Subject", T.Interface));
Try("an interface that extends itself", a => a.Implements(a.Type("Subject", Interface)));
Try("a struct that is not sealed", a => a.Type("Subject", 0, a.Core("ValueType")));
Try("a delegate that is not sealed", a => a.Type("Subject", 0, a.Core("MulticastDelegate")));
Try("Delegate for a base", a => a.Type("Subject", T.Sealed, a.Core("Delegate")));

Try("a struct inside itself", a => { var s = a.Struct("Subject"); a.Field(t => t.Type(s, true)); });
Try("two structs inside each other", a => { var s = a.Struct("Subject"); a.Field(t => t.Type(MetadataTokens.TypeDefinitionHandle(3), true)); a.Struct("Part"); a.Field(t => t.Type(s, true)); }, false);
Try("a field with no offset", a => { a.Type("Subject", T.ExplicitLayout); a.Field(t => t.Int64()); });
Try("a field too far", a => { a.Type("Subject", T.ExplicitLayout); a.Field(t => t.Int64(), 1 << 30); }, false);
Try("a pack of three", a => { a.Struct("Subject", pack: 3); a.Field(t => t.Int64()); });
Try("an inline array", a => { a.Struct("Subject"); a.Inline(3); a.Field(t => t.Int16()); });
Try("an inline array of no length", a => { a.Struct("Subject"); a.Inline(0); a.Field(t => t.Int16()); });
Try("an inline array of negative length", a => { a.Struct("Subject"); a.Inline(-1); a.Field(t => t.Int16()); });
Try("an inline array too long", a => { a.Struct("Subject"); a.Inline(1 << 30); a.Field(t => t.Int16()); });
Try("an inline array of two fields", a => { a.Struct("Subject"); a.Inline(3); a.Field(t => t.Int16()); a.Field(t => t.Int16()); });
Try("an inline array of no field", a => { a.Struct("Subject"); a.Inline(3); });
Try("an explicit inline array", a => { a.Struct("Subject", T.ExplicitLayout); a.Inline(3); a.Field(t => t.Int16(), 0); });
Try("an inline array with a size", a => { a.Struct("Subject", size: 4); a.Inline(3); a.Field(t => t.Int16()); });
Try("the same with references", a => { a.Struct("Subject", size: 16); a.Inline(3); a.Field(t => t.Object()); });
Try("the same laid out automatically", a => { a.Struct("Subject", T.AutoLayout, size: 4); a.Inline(3); a.Field(t => t.Int16()); });
Try("a class marked as an inline array", a => { a.Type("Subject"); a.Inline(0); });
foreach (var (what, kind) in new[] { ("C struct", CStruct), ("C union", CUnion) })
{
    void Extended(string detail, Action<Author> define, int pack = 0, int size = 0) =>
        Try($"a {what}{detail}", a => { a.Struct("Subject", T.ExtendedLayout, pack, size); a.Extended(kind); define(a); });
    Extended("", a => { a.Field(t => t.Byte()); a.Field(t => t.Int32()); a.Field(t => t.Char()); });
    Extended(" with a pack and a size", a => { a.Field(t => t.Byte()); a.Field(t => t.Int32()); }, 1, 40);
    Extended(" with a pack of three", a => a.Field(t => t.Byte()), 3);
    Extended(" with no field", a => { });
    Extended(" with a reference", a => a.Field(t => t.Object()));
    Extended(" with a ref", a => { a.Mark("CompilerServices", "IsByRefLike"); a.Field(t => { t.Builder.WriteByte(0x10); t.Int32(); }); });
    Extended(" on the stack", a => { a.Mark("CompilerServices", "IsByRefLike"); a.Field(t => t.Int32()); });
    Extended(" with an automatic field", a => a.Field(t => t.Type(a.Core("DateTime"), true)));
    Extended(" with one further in", a => a.Field(t => t.GenericInstantiation(a.Core("Nullable`1"), 1, true).AddArgument().Type(a.Core("DateTime"), true)));
    Extended(" with an enum", a => a.Field(t => t.Type(a.Core("DayOfWeek"), true)));
    Extended(" with a variable", a => { a.Variable(None); a.Field(t => t.GenericTypeParameter(0)); });
    Extended(" that is an inline array", a => { a.Inline(3); a.Field(t => t.Int16()); });
    Try($"a {what} that is a class", a => { a.Type("Subject", T.ExtendedLayout); a.Extended(kind); a.Field(t => t.Int32()); });
    Try($"a {what} without the flag", a => { a.Struct("Subject"); a.Extended(kind); a.Field(t => t.Int32()); a.Field(t => t.Int32()); });
}
Try("an extended layout of no kind", a => { a.Struct("Subject", T.ExtendedLayout); a.Field(t => t.Int32()); });
Try("an extended layout of an unknown kind", a => { a.Struct("Subject", T.ExtendedLayout); a.Extended(2); a.Field(t => t.Int32()); });
Try("a reference over a number", a => { a.Type("Subject", T.ExplicitLayout); a.Field(t => t.Object(), 0); a.Field(t => t.Int64(), 0); });
Try("a declared layout on an automatic one", a => a.Type("Subject", T.SequentialLayout, a.Type("Base")));
Try("a generic explicit layout", a => { a.Type("Subject", T.ExplicitLayout); a.Variable(None); a.Field(t => t.Int64(), 0); });

Try("variance on a class", a => { a.Type("Subject"); a.Variable(Covariant); });
Try("a covariant parameter", a => { a.Type("Subject", Interface); a.Variable(Covariant); a.Method("Run", Abstract, t => t.GenericTypeParameter(0)); });
Try("a contravariant result", a => { a.Type("Subject", Interface); a.Variable(Contravariant); a.Method("Run", Abstract, result: t => t.GenericTypeParameter(0)); });
Try("the same of a method that is not virtual", a => { a.Type("Subject", Interface); a.Variable(Contravariant); a.Method("Run", M.Public, result: t => t.GenericTypeParameter(0)); });
Try("a covariant constraint", a => { a.Type("Subject", Interface); a.Generic("Run", Abstract, None, a.Spec(t => t.GenericTypeParameter(0))); a.Variable(Covariant); });
Try("both variances", a => { a.Type("Subject", Interface); a.Variable(VarianceMask); });
Try("a contravariant parameter", a => { a.Type("Subject", Interface); a.Variable(Contravariant); a.Method("Run", Abstract, t => t.SZArray().GenericTypeParameter(0)); });
Try("a covariant variable, twice reversed", a => { a.Type("Subject", Interface); a.Variable(Covariant); a.Method("Run", Abstract, t => t.GenericInstantiation(a.Core("Action`1"), 1, false).AddArgument().GenericTypeParameter(0)); });
Try("a covariant variable in an invariant base", a => { a.Type("Subject", Interface); a.Variable(Covariant); a.Implements(a.Spec(t => t.GenericInstantiation(a.Core("IEquatable`1"), 1, false).AddArgument().GenericTypeParameter(0))); });

Try("a constraint broken", a => { var b = a.Type("Base"); a.Variable(ReferenceTypeConstraint); a.Type("Subject", 0, a.Spec(t => t.GenericInstantiation(b, 1, false).AddArgument().Int32())); });
Try("a nullable class", a => { var c = a.Type("Part"); a.Type("Subject"); a.Field(t => t.GenericInstantiation(a.Core("Nullable`1"), 1, true).AddArgument().Type(c, false)); });
Try("too many type arguments", a => { var b = a.Type("Base"); a.Variable(None); a.Type("Subject", 0, a.Spec(t => { var list = t.GenericInstantiation(b, 2, false); list.AddArgument().Int32(); list.AddArgument().Int32(); })); });
Try("a base that grows without end", a =>
{
    var b = a.Type("Base");
    a.Variable(None);
    var self = MetadataTokens.TypeDefinitionHandle(3);
    a.Type("Subject", 0, a.Spec(t => t.GenericInstantiation(b, 1, false).AddArgument().GenericInstantiation(self, 1, false).AddArgument()
        .GenericInstantiation(self, 1, false).AddArgument().GenericTypeParameter(0)));
    a.Variable(None);
}, false);

static void Try(string what, Action<Author> define, bool showsMessage = true)
{
    var author = new Author();
    define(author);
    string outcome = "loads";
    try
    {
        Type type = author.Load().GetType("Subject", throwOnError: true);
        if (type.IsGenericTypeDefinition)
            type = type.MakeGenericType(type.IsValueType ? typeof(int) : typeof(object));
        if (type.IsValueType)
            outcome += $" as {System.Runtime.CompilerServices.RuntimeHelpers.SizeOf(type.TypeHandle)} bytes";
    }
    catch (Exception error)
    {
        outcome = error.GetType().Name + (showsMessage ? ": " + error.Message.Replace(author.FullName, "A") : "");
    }
    Console.WriteLine($"{what}: {outcome}");
}

// Members go to the type that was defined last.
sealed class Author
{
    static int count;
    readonly string name = $"made{++count}";
    readonly MetadataBuilder tables = new();
    readonly BlobBuilder code = new();
    readonly List<(EntityHandle Owner, GenericParameterAttributes Flags, EntityHandle Constraint)> variables = [];
    readonly AssemblyReferenceHandle core;
    TypeDefinitionHandle current;

    public string FullName => $"{name}, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null";

    public Author()
    {
        tables.AddModule(0, Text(name), tables.GetOrAddGuid(new Guid(count, 0, 0, new byte[8])), default, default);
        tables.AddAssembly(Text(name), new Version(1, 0, 0, 0), default, default, 0, 0);
        core = tables.AddAssemblyReference(Text("System.Runtime"), new Version(11, 0, 0, 0), default, default, 0, default);
        Define("<Module>", 0, default);
        code.WriteBytes(new byte[] { 1 << 2 | 2, (byte)ILOpCode.Ret }); // The one body that all methods share.
    }

    StringHandle Text(string text) => tables.GetOrAddString(text);

    BlobHandle Signature(Action<BlobEncoder> write)
    {
        var blob = new BlobBuilder();
        write(new BlobEncoder(blob));
        return tables.GetOrAddBlob(blob);
    }

    public TypeDefinitionHandle Define(string type, T flags, EntityHandle parent) => current = tables.AddTypeDefinition(
        flags, default, Text(type), parent, MetadataTokens.FieldDefinitionHandle(tables.GetRowCount(TableIndex.Field) + 1),
        MetadataTokens.MethodDefinitionHandle(tables.GetRowCount(TableIndex.MethodDef) + 1));

    public EntityHandle Core(string type) => tables.AddTypeReference(core, Text("System"), Text(type));

    public EntityHandle Spec(Action<SignatureTypeEncoder> write) =>
        tables.AddTypeSpecification(Signature(blob => write(blob.TypeSpecificationSignature())));

    public EntityHandle Type(string type, T flags = 0, EntityHandle parent = default) =>
        Define(type, T.Public | flags, parent.IsNil && !flags.HasFlag(T.Interface) ? Core("Object") : parent);

    public EntityHandle Struct(string type, T layout = T.SequentialLayout, int pack = 0, int size = 0)
    {
        Type(type, T.Sealed | layout, Core("ValueType"));
        if (pack + size > 0)
            tables.AddTypeLayout(current, (ushort)pack, (uint)size);
        return current;
    }

    public EntityHandle Of(EntityHandle generic, Action<SignatureTypeEncoder> argument) =>
        Spec(t => argument(t.GenericInstantiation(generic, 1, false).AddArgument()));

    public EntityHandle Member(EntityHandle owner, string method, Action<SignatureTypeEncoder> result = null) =>
        tables.AddMemberReference(owner, Text(method), Signature(true, 0, null, result));

    public void Mark(string space, string attribute, int? argument = null)
    {
        var type = tables.AddTypeReference(core, Text($"System.Runtime.{space}"), Text($"{attribute}Attribute"));
        var constructor = tables.AddMemberReference(type, Text(".ctor"), Signature(true, 0, argument == null ? null : t => t.Int32(), null));
        byte[] value = [1, 0, .. argument == null ? [] : BitConverter.GetBytes(argument.Value), 0, 0];
        tables.AddCustomAttribute(current, constructor, tables.GetOrAddBlob(value));
    }

    public void Inline(int length) => Mark("CompilerServices", "InlineArray", length);

    public void Extended(int kind) => Mark("InteropServices", "ExtendedLayout", kind);

    public void Variable(GenericParameterAttributes flags) => variables.Add((current, flags, default));

    public void Implements(EntityHandle contract) => tables.AddInterfaceImplementation(current, contract);

    public void Overrides(EntityHandle declaration, EntityHandle body) => tables.AddMethodImplementation(current, body, declaration);

    public void Field(Action<SignatureTypeEncoder> type, int offset = -1)
    {
        var field = tables.AddFieldDefinition(FieldAttributes.Public, Text($"field{tables.GetRowCount(TableIndex.Field)}"),
            Signature(blob => type(blob.FieldSignature())));
        if (offset >= 0)
            tables.AddFieldLayout(field, offset);
    }

    BlobHandle Signature(bool hasThis, int arity, Action<SignatureTypeEncoder> parameter, Action<SignatureTypeEncoder> result) =>
        Signature(blob => blob.MethodSignature(default, arity, hasThis).Parameters(parameter == null ? 0 : 1,
            returned => { if (result == null) returned.Void(); else result(returned.Type()); },
            list => parameter?.Invoke(list.AddParameter().Type())));

    public EntityHandle Method(string method, M flags, Action<SignatureTypeEncoder> parameter = null,
        Action<SignatureTypeEncoder> result = null, I how = I.IL, bool? hasBody = null, int arity = 0) =>
        tables.AddMethodDefinition(flags, how, Text(method), Signature(!flags.HasFlag(M.Static), arity, parameter, result),
            hasBody ?? !flags.HasFlag(M.Abstract) ? 0 : -1, MetadataTokens.ParameterHandle(1));

    public EntityHandle Generic(string method, M flags, GenericParameterAttributes demands, EntityHandle constraint = default)
    {
        variables.Add((Method(method, flags, arity: 1), demands, constraint));
        return variables[^1].Owner;
    }

    public Assembly Load()
    {
        foreach (var (owner, flags, constraint) in variables.OrderBy(variable => CodedIndex.TypeOrMethodDef(variable.Owner)))
        {
            var variable = tables.AddGenericParameter(owner, flags, Text("T"), 0);
            if (!constraint.IsNil)
                tables.AddGenericParameterConstraint(variable, constraint);
        }
        var image = new BlobBuilder();
        new ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(tables), code, deterministicIdProvider: _ => default)
            .Serialize(image);
        return Assembly.Load(image.ToArray());
    }
}
