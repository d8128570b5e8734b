// The object's type chooses an override. The variable's type chooses a method marked new.
Dog dog = new Dog();
Animal animal = dog; // One object, seen as two types.

string sound = animal.Sound();
string viaAnimal = animal.Name();
string viaDog = dog.Name();
Console.WriteLine($"{sound} {viaAnimal} {viaDog}");

class Animal
{
    public int Legs = 4;
    public virtual string Sound() => "...";
    public string Name() => "animal";
}

class Dog : Animal
{
    public bool IsGood = true;
    public override string Sound() => "woof";
    public new string Name() => "dog";
}
