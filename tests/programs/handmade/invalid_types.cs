// Type definitions that no compiler writes are refused when they are loaded, in CoreCLR's words.
using System;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using static System.Reflection.GenericParameterAttributes;
using M = System.Reflection.MethodAttributes;
using T = System.Reflection.TypeAttributes;

const T Interface = T.Interface | T.Abstract;
const M Virtual = M.Public | M.Virtual, Abstract = Virtual | M.NewSlot | M.Abstract;

Try("a sound class", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); a.Method("Run", Virtual); });
Try("an abstract method left out", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); });
Try("an abstract method hidden", a => { var b = a.Type("Base", T.Abstract); a.Method("Run", Abstract); a.Type("Subject", 0, b); a.Method("Run", Virtual | M.NewSlot); });
Try("an interface method left out", a => { a.Type("Subject"); a.Implements(a.Core("IDisposable")); });
Try("the same in a struct", a => { a.Type("Subject", T.Sealed, a.Core("ValueType")); a.Implements(a.Core("IDisposable")); });
Try("the same in an abstract class", a => { a.Type("Subject", T.Abstract); a.Implements(a.Core("IDisposable")); });
Try("the same in its heir", a => { var b = a.Type("Base", T.Abstract); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); });
Try("an heir that supplies it", a => { var b = a.Type("Base", T.Abstract); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); a.Method("Dispose", Virtual | M.NewSlot); });
Try("a default implementation", a => { var i = a.Type("IRun", Interface); a.Method("Run", Virtual | M.NewSlot); a.Type("Subject"); a.Implements(i); });
Try("a static abstract method left out", a => { var i = a.Type("IRun", Interface); a.Method("Run", Virtual | M.Abstract | M.Static); a.Type("Subject"); a.Implements(i); });
Try("a base that is refused", a => { var b = a.Type("Base"); a.Implements(a.Core("IDisposable")); a.Type("Subject", 0, b); });
Try("a field that is refused", a => { var s = a.Type("Part", T.Sealed, a.Core("ValueType")); a.Implements(a.Core("IDisposable")); a.Type("Subject"); a.Field(t => t.Type(s, true)); });

Try("an abstract method in a concrete class", a => { a.Type("Subject"); a.Method("Run", Abstract); });
Try("abstract but not virtual", a => { a.Type("Subject", T.Abstract); a.Method("Run", M.Public | M.Abstract); });
Try("static and virtual", a => { a.Type("Subject"); a.Method("Run", Virtual | M.Static); });
Try("an instance field in an interface", a => { a.Type("Subject", Interface); a.Field(t => t.Int32()); });
Try("too many fields", a => { a.Type("Subject"); for (int count = 0; count < 65536; count++) a.Field(t => t.Byte()); });
Try("a method in an enum", a => { a.Type("Subject", T.Sealed, a.Core("Enum")); a.Field(t => t.Int32()); a.Method("Run", M.Public); });

Try("a final method overridden", a => { var b = a.Type("Base"); a.Method("Run", Virtual | M.Final); a.Type("Subject", 0, b); a.Method("Run", Virtual); });
Try("an override less visible", a => { var b = a.Type("Base"); a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Method("Run", M.Family | M.Virtual); });
Try("an explicit override of another signature", a => { a.Type("Subject"); a.Overrides(a.Method("Run", Virtual), a.Method("Walk", Virtual, t => t.Int32())); });
Try("an explicit override of a plain method", a => { var b = a.Type("Base"); var run = a.Method("Run", M.Public); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); });
Try("an explicit override by a plain method", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", M.Public)); });
Try("two explicit overrides", a => { var b = a.Type("Base"); var run = a.Method("Run", Virtual); a.Type("Subject", 0, b); a.Overrides(run, a.Method("Walk", Virtual)); a.Overrides(run, a.Method("Crawl", Virtual)); });
Try("an explicit override of a stranger", a => { a.Type("IRun", Interface); var run = a.Method("Run", Abstract); a.Type("Subject"); a.Overrides(run, a.Method("Walk", Virtual)); });

Try("a sealed base", a => a.Type("Subject", 0, a.Core("String")));
Try("a struct for a base", a => a.Type("Subject", T.Sealed, a.Core("Guid")));
Try("an interface for a base", a => a.Type("Subject", 0, a.Core("IDisposable")));
Try("a class for an interface", a => { a.Type("Subject"); a.Implements(a.Core("Exception")); });
Try("a variable for a base", a => { a.Type("Subject", 0, a.Spec(t => t.GenericTypeParameter(0))); a.Variable(None); }, false);
Try("a variable for an interface", a => { a.Type("Subject"); a.Variable(None); a.Implements(a.Spec(t => t.GenericTypeParameter(0))); }, false);
Try("a struct inside itself", a => { var s = a.Type("Subject", T.Sealed, a.Core("ValueType")); a.Field(t => t.Type(s, true)); }, false);
Try("a reference over a number", a => { a.Type("Subject", T.ExplicitLayout); a.Field(t => t.Object(), 0); a.Field(t => t.Int64(), 0); });
Try("a declared layout on an automatic one", a => a.Type("Subject", T.SequentialLayout, a.Type("Base")));
Try("a generic explicit layout", a => { a.Type("Subject", T.ExplicitLayout); a.Variable(None); a.Field(t => t.Int64(), 0); });

Try("variance on a class", a => { a.Type("Subject"); a.Variable(Covariant); });
Try("a covariant parameter", a => { a.Type("Subject", Interface); a.Variable(Covariant); a.Method("Run", Abstract, t => t.GenericTypeParameter(0)); });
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
            type.MakeGenericType(typeof(object));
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
    readonly AssemblyReferenceHandle core;
    TypeDefinitionHandle current;

    public string FullName => $"{name}, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null";

    public Author()
    {
        tables.AddModule(0, Text(name), tables.GetOrAddGuid(new Guid(count, 0, 0, new byte[8])), default, default);
        tables.AddAssembly(Text(name), new Version(1, 0, 0, 0), default, default, 0, 0);
        core = tables.AddAssemblyReference(Text("System.Runtime"), new Version(10, 0, 0, 0), default, default, 0, default);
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

    TypeDefinitionHandle Define(string type, T flags, EntityHandle parent) => current = tables.AddTypeDefinition(
        flags, default, Text(type), parent, MetadataTokens.FieldDefinitionHandle(tables.GetRowCount(TableIndex.Field) + 1),
        MetadataTokens.MethodDefinitionHandle(tables.GetRowCount(TableIndex.MethodDef) + 1));

    public EntityHandle Core(string type) => tables.AddTypeReference(core, Text("System"), Text(type));

    public EntityHandle Spec(Action<SignatureTypeEncoder> write) =>
        tables.AddTypeSpecification(Signature(blob => write(blob.TypeSpecificationSignature())));

    public EntityHandle Type(string type, T flags = 0, EntityHandle parent = default) =>
        Define(type, T.Public | flags, parent.IsNil && !flags.HasFlag(T.Interface) ? Core("Object") : parent);

    public void Variable(GenericParameterAttributes flags) => tables.AddGenericParameter(current, flags, Text("T"), 0);

    public void Implements(EntityHandle contract) => tables.AddInterfaceImplementation(current, contract);

    public void Overrides(EntityHandle declaration, EntityHandle body) => tables.AddMethodImplementation(current, body, declaration);

    public void Field(Action<SignatureTypeEncoder> type, int offset = -1)
    {
        var field = tables.AddFieldDefinition(FieldAttributes.Public, Text($"field{tables.GetRowCount(TableIndex.Field)}"),
            Signature(blob => type(blob.FieldSignature())));
        if (offset >= 0)
            tables.AddFieldLayout(field, offset);
    }

    public EntityHandle Method(string method, M flags, Action<SignatureTypeEncoder> parameter = null)
    {
        var signature = Signature(blob => blob.MethodSignature(isInstanceMethod: !flags.HasFlag(M.Static))
            .Parameters(parameter == null ? 0 : 1, result => result.Void(), list => parameter?.Invoke(list.AddParameter().Type())));
        return tables.AddMethodDefinition(flags, 0, Text(method), signature, flags.HasFlag(M.Abstract) ? -1 : 0, MetadataTokens.ParameterHandle(1));
    }

    public Assembly Load()
    {
        var image = new BlobBuilder();
        new ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(tables), code, deterministicIdProvider: _ => default)
            .Serialize(image);
        return Assembly.Load(image.ToArray());
    }
}
