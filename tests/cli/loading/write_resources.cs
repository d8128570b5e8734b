// Makes the files that resources.cs has embedded.
using System.Resources;

using (ResourceWriter neutral = new("Words.resources"), german = new("Words.de.resources"))
{
    neutral.AddResource("yes", "yes");
    neutral.AddResource("count", 3);
    german.AddResource("yes", "ja");
}
