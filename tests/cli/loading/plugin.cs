// Shares IFace with its host, and brings its own Base.
public class Plugin : Base, IFace
{
    public static int Line() => new System.Diagnostics.StackFrame(0, true).GetFileLineNumber();
    public override string Take(System.Uri address) => "plugin";
    public string Describe() => $"{Name} {((Base)this).Take(null)} {Made} {System.Type.GetType("Base, Base") == typeof(Base)} {System.Reflection.Assembly.Load("Base") == typeof(Base).Assembly} {new System.Collections.Generic.Stack<Plugin>().Count}";
}
