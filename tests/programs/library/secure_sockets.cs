// Checks TLS and HTTP over loopback, datagrams, and local sockets.
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
using var certificate = new CertificateRequest("CN=test", key, HashAlgorithmName.SHA256)
    .CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
using var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
var server = Task.Run(async () =>
{
    using var connection = await listener.AcceptTcpClientAsync();
    using var stream = new SslStream(connection.GetStream());
    await stream.AuthenticateAsServerAsync(new SslServerAuthenticationOptions
    {
        ServerCertificateContext = SslStreamCertificateContext.Create(certificate, null, offline: true),
    });
    var reader = new StreamReader(stream);
    string request = await reader.ReadLineAsync();
    while (await reader.ReadLineAsync() != "")
        GC.Collect();
    await stream.WriteAsync(Encoding.UTF8.GetBytes($"HTTP/1.1 200 OK\r\nContent-Length: {request.Length}\r\n\r\n{request}"));
});
using var client = new HttpClient(new SocketsHttpHandler
{
    UseProxy = false,
    SslOptions = { RemoteCertificateValidationCallback = (_, offered, _, _) => certificate.Equals(offered) },
});
Console.WriteLine(await client.GetStringAsync($"https://{listener.LocalEndpoint}/path?é"));
await server;

using UdpClient sender = new(new IPEndPoint(IPAddress.Loopback, 0)), receiver = new(new IPEndPoint(IPAddress.Loopback, 0));
sender.Send("datagram"u8, (IPEndPoint)receiver.Client.LocalEndPoint);
Console.WriteLine(Encoding.UTF8.GetString((await receiver.ReceiveAsync()).Buffer));
try { await receiver.ReceiveAsync(new CancellationTokenSource(10).Token); }
catch (OperationCanceledException) { Console.WriteLine("cancelled"); }

var address = new UnixDomainSocketEndPoint($"\0vitro-test-{Guid.NewGuid()}");
using Socket local = new(AddressFamily.Unix, SocketType.Stream, 0), caller = new(AddressFamily.Unix, SocketType.Stream, 0);
local.Bind(address);
local.Listen();
caller.Connect(address);
caller.Send([7]);
var received = new byte[1];
Console.WriteLine($"{local.Accept().Receive(received)} {received[0]}");
