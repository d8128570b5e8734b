// One small library for each symbol.
#if BASE
public class Base { public static int Made; public Base() => Made++; public virtual string Name => "base"; public virtual string Take(System.Uri address) => "base"; }
#elif VALUE
public struct Value { public long Low, High; public override string ToString() => $"{Low}..{High}"; }
#elif FACE
public interface IFace { string Describe(); }
#elif LATE
public static class Late { public static string Name() => "late"; }
#elif NAMED
public class NamedAttribute : System.Attribute { }
#elif NEVER
public class Never { }
#elif REFUSED
public class Refused { }
#elif GERMAN
[assembly: System.Reflection.AssemblyCulture("de")]
#endif
