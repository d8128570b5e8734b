// TypeMapping gathers an assembly's attributes by group.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

[assembly: TypeMap<Java>("java/lang/String", typeof(string))]
[assembly: TypeMap<Java>("java/util/List", typeof(List<Java.Proxy>), typeof(Java))]
[assembly: TypeMap<Twice>("a", typeof(int))]
[assembly: TypeMap<Twice>("a", typeof(long))]
[assembly: TypeMapAssociation<Java>(typeof(Dictionary<int, Java.Proxy[]>), typeof(Java.Proxy))]
[assembly: TypeMapAssociation<Java>(typeof(Java.Proxy), typeof(Java))]
[assembly: TypeMapAssemblyTarget<Java>("type_maps")]
[assembly: TypeMapAssemblyTarget<Absent>("NoSuchAssembly")]

var external = TypeMapping.GetOrCreateExternalTypeMapping<Java>();
Console.WriteLine($"{external["java/lang/String"]} {external["java/util/List"]} {external.TryGetValue("a", out _)}");
var proxies = TypeMapping.GetOrCreateProxyTypeMapping<Java>();
Console.WriteLine($"{proxies[typeof(Dictionary<int, Java.Proxy[]>)]} {proxies[typeof(Java.Proxy)]} {proxies.TryGetValue(typeof(int), out _)}");
foreach (Action gather in new Action[] { () => TypeMapping.GetOrCreateExternalTypeMapping<Twice>(), () => TypeMapping.GetOrCreateProxyTypeMapping<Absent>() })
{
    try { gather(); }
    catch (Exception e) { Console.WriteLine(e.GetType().Name); }
}

class Java { public class Proxy { } }
class Twice { }
class Absent { }
