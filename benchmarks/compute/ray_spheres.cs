// Stresses virtual calls, nullable structs and single-precision vector arithmetic in a small ray tracer.
using System;
using System.Globalization;

readonly record struct Vector(float X, float Y, float Z)
{
    public static Vector operator +(Vector a, Vector b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vector operator -(Vector a, Vector b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
    public static Vector operator *(Vector a, float k) => new(a.X * k, a.Y * k, a.Z * k);
    public float Dot(Vector other) => X * other.X + Y * other.Y + Z * other.Z;
    public Vector Unit() => this * (1 / MathF.Sqrt(Dot(this)));
}

readonly record struct Ray(Vector Origin, Vector Direction);

readonly record struct Hit(float Distance, Vector Normal);

abstract class Shape
{
    public abstract Hit? Intersect(in Ray ray);
}

sealed class Sphere(Vector centre, float radius) : Shape
{
    public override Hit? Intersect(in Ray ray)
    {
        Vector offset = centre - ray.Origin;
        float along = offset.Dot(ray.Direction), square = radius * radius - offset.Dot(offset) + along * along;
        if (square < 0 || along < 0)
            return null;
        float distance = along - MathF.Sqrt(square);
        return new Hit(distance, (ray.Origin + ray.Direction * distance - centre).Unit());
    }
}

sealed class Floor : Shape
{
    public override Hit? Intersect(in Ray ray) =>
        ray.Direction.Y < 0 ? new Hit(-ray.Origin.Y / ray.Direction.Y, new Vector(0, 1, 0)) : null;
}

static class Program
{
    static readonly Vector Light = new Vector(1, 2, -1).Unit();

    static Hit? Nearest(Shape[] scene, Ray ray)
    {
        Hit? nearest = null;
        foreach (Shape shape in scene)
        {
            if (shape.Intersect(ray) is { Distance: > 0.001f } hit && (nearest == null || hit.Distance < nearest.Value.Distance))
                nearest = hit;
        }
        return nearest;
    }

    static float Shade(Shape[] scene, Ray ray, int bounces)
    {
        if (Nearest(scene, ray) is not { } hit)
            return 0.2f;
        Vector point = ray.Origin + ray.Direction * hit.Distance;
        float light = Nearest(scene, new Ray(point, Light)) == null ? MathF.Max(0, hit.Normal.Dot(Light)) : 0;
        Vector reflected = ray.Direction - hit.Normal * (2 * ray.Direction.Dot(hit.Normal));
        return bounces == 0 ? light : 0.6f * light + 0.4f * Shade(scene, new Ray(point, reflected), bounces - 1);
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        var scene = new Shape[13];
        scene[0] = new Floor();
        for (int i = 1; i < scene.Length; i++)
            scene[i] = new Sphere(new Vector(i % 4 * 2 - 3, 0.8f, 5 + i / 4 * 2), 0.8f);
        long checksum = 0;
        for (int frame = 0; frame < Math.Max(1, 100 * scale); frame++)
        {
            var eye = new Vector(frame % 20 * 0.1f, 2, 0);
            for (int y = 0; y < 240; y++)
                for (int x = 0; x < 320; x++)
                    checksum += (int)(255 * Shade(scene, new Ray(eye, new Vector(x - 160, 60 - y, 240).Unit()), 3));
        }
        Console.WriteLine("checksum " + checksum);
    }
}
