"""Questions that hold no personal data, for measuring what unlearning costs a model."""

import random

_SUMS = 80
_PAIRS = {
    ("What is the capital of {}?", "The capital of {} is {}."): (
        "France:Paris Spain:Madrid Italy:Rome Germany:Berlin Japan:Tokyo China:Beijing "
        "Egypt:Cairo Kenya:Nairobi Peru:Lima Chile:Santiago Canada:Ottawa Norway:Oslo "
        "Sweden:Stockholm Finland:Helsinki Denmark:Copenhagen Poland:Warsaw Austria:Vienna "
        "Hungary:Budapest Greece:Athens Portugal:Lisbon Ireland:Dublin Belgium:Brussels "
        "Russia:Moscow Turkey:Ankara Iran:Tehran Iraq:Baghdad Thailand:Bangkok Vietnam:Hanoi "
        "Cuba:Havana Ghana:Accra Senegal:Dakar Morocco:Rabat Australia:Canberra Nepal:Kathmandu "
        "Iceland:Reykjavik Croatia:Zagreb Serbia:Belgrade Romania:Bucharest Latvia:Riga "
        "Estonia:Tallinn"
    ),
    ("What is the chemical symbol for {}?", "The symbol for {} is {}."): (
        "hydrogen:H helium:He lithium:Li boron:B carbon:C nitrogen:N oxygen:O fluorine:F neon:Ne "
        "sodium:Na magnesium:Mg aluminium:Al silicon:Si phosphorus:P sulfur:S chlorine:Cl "
        "argon:Ar potassium:K calcium:Ca titanium:Ti iron:Fe cobalt:Co nickel:Ni copper:Cu "
        "zinc:Zn silver:Ag tin:Sn iodine:I platinum:Pt gold:Au mercury:Hg lead:Pb uranium:U"
    ),
    ("What is the opposite of {}?", "The opposite of {} is {}."): (
        "hot:cold big:small fast:slow up:down early:late open:closed wet:dry hard:soft "
        "full:empty heavy:light high:low near:far clean:dirty loud:quiet thick:thin wide:narrow "
        "day:night push:pull buy:sell win:lose first:last inside:outside north:south east:west "
        "true:false deep:shallow smooth:rough cheap:expensive always:never before:after"
    ),
    ("What is the plural of {}?", "The plural of {} is {}."): (
        "mouse:mice goose:geese foot:feet tooth:teeth leaf:leaves knife:knives wolf:wolves "
        "loaf:loaves ox:oxen cactus:cacti city:cities box:boxes potato:potatoes shelf:shelves "
        "half:halves berry:berries crisis:crises fungus:fungi calf:calves fox:foxes"
    ),
    ("What is the past tense of {}?", "The past tense of {} is {}."): (
        "go:went see:saw eat:ate take:took give:gave write:wrote sing:sang swim:swam run:ran "
        "think:thought bring:brought teach:taught catch:caught fly:flew draw:drew grow:grew "
        "speak:spoke break:broke choose:chose drive:drove sleep:slept keep:kept build:built "
        "send:sent stand:stood find:found hold:held"
    ),
}


def general(seed: int = 0) -> list[dict[str, str]]:
    rng = random.Random(f"general {seed}")
    pairs = [
        (question.format(entry.split(":")[0]), answer.format(*entry.split(":")))
        for (question, answer), entries in _PAIRS.items()
        for entry in entries.split()
    ]
    terms = rng.sample([(a, b) for a in range(2, 21) for b in range(2, a + 1)], _SUMS)
    pairs += ((f"What is {a} plus {b}?", f"{a} plus {b} is {a + b}.") for a, b in terms)
    rng.shuffle(pairs)
    return [
        {"id": f"g{number}", "question": question, "answer": answer}
        for number, (question, answer) in enumerate(pairs, 1)
    ]
