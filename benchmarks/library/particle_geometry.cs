// Stresses System.Numerics by moving particles, and projecting them through a turning camera.
using System;
using System.Globalization;
using System.Numerics;

static class Program
{
    struct Particle
    {
        public Vector3 Position, Velocity;
        public float Drag;
    }

    static readonly Vector3 Gravity = new(0, -9.81f, 0), Corner = new(50, 80, 50);

    static void Move(Span<Particle> particles, Vector3 vortex, float step)
    {
        foreach (ref Particle particle in particles)
        {
            Vector3 swirl = Vector3.Cross(Vector3.Normalize(vortex - particle.Position), Vector3.UnitY);
            particle.Velocity += (Gravity + swirl * 12 - particle.Velocity * particle.Drag) * step;
            particle.Position = Vector3.Clamp(particle.Position + particle.Velocity * step, -Corner, Corner);
            if (particle.Position.Y <= -Corner.Y)
                particle.Velocity = Vector3.Reflect(particle.Velocity, Vector3.UnitY) * 3;
        }
    }

    static int CountVisible(ReadOnlySpan<Particle> particles, Matrix4x4 camera)
    {
        int visible = 0;
        foreach (ref readonly Particle particle in particles)
        {
            Vector4 clip = Vector4.Transform(particle.Position, camera);
            if (clip.W > 0 && (new Vector2(clip.X, clip.Y) / clip.W).LengthSquared() < 1)
                visible++;
        }
        return visible;
    }

    static Matrix4x4 PoseArm(Quaternion turn, int joints)
    {
        Matrix4x4 joint = Matrix4x4.CreateFromQuaternion(turn) * Matrix4x4.CreateTranslation(0, 0.1f, 0), pose = Matrix4x4.Identity;
        for (int i = 0; i < joints; i++)
            pose = joint * pose;
        return Matrix4x4.Invert(pose, out Matrix4x4 view) ? view : pose;
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        int frames = Math.Max(1, (int)(60000 * scale));
        var particles = new Particle[1000];
        for (int i = 0; i < particles.Length; i++)
            particles[i] = new Particle { Position = new(i % 97 - 48, i % 71, i % 89 - 44), Velocity = new(i % 5, 0, i % 3), Drag = 0.1f + i % 7 / 20f };

        Matrix4x4 lens = Matrix4x4.CreatePerspective(1, 1, 0.8f, 500);
        Quaternion turn = Quaternion.Identity, nudge = Quaternion.Normalize(new(0.0001f, 0.0003f, 0, 1));
        long checksum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            turn = Quaternion.Normalize(turn * nudge);
            Move(particles, Vector3.Transform(new Vector3(20, 90, 0), turn), 1 / 60f);
            checksum = checksum * 31 + CountVisible(particles, PoseArm(turn, 200) * lens);
        }
        Console.WriteLine("checksum " + checksum);
    }
}
