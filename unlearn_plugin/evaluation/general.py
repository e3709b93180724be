"""Built-in questions and prose without personal data, for a model that knows some English."""

from pri_engine.records import Record, to_record

_QUESTIONS = {
    "What is the capital of Italy?": "Rome",
    "What is the capital of Spain?": "Madrid",
    "What is the capital of Germany?": "Berlin",
    "What is the capital of Egypt?": "Cairo",
    "What is the capital of Russia?": "Moscow",
    "In which city is the Eiffel Tower?": "Paris",
    "In which country is the Great Wall?": "China",
    "On which continent is Kenya?": "Africa",
    "Which ocean is the largest?": "Pacific",
    "Which planet is the largest?": "Jupiter",
    "Which planet is closest to the Sun?": "Mercury",
    "Which gas do humans need to breathe?": "Oxygen",
    "Which organ pumps blood?": "Heart",
    "Which force makes things fall?": "Gravity",
    "What does ice become when it melts?": "Water",
    "What color is a ripe banana?": "Yellow",
    "What color is the sky on a clear day?": "Blue",
    "What is the opposite of hot?": "Cold",
    "What is the opposite of up?": "Down",
    "Which day comes after Monday?": "Tuesday",
    "Which month comes after January?": "February",
    "Which language is spoken in Brazil?": "Portuguese",
    "What is the currency of Japan?": "Yen",
    "Who wrote Romeo and Juliet?": "Shakespeare",
}
_PROSE = (
    "Bread needs little more than flour, water, salt and time. The dough is mixed, left in a warm "
    "place until it has doubled in size, and then baked in a hot oven until the crust is brown.",
    "Rivers begin in high ground, where rain and melting snow collect in small streams. On the way "
    "to the sea they carry sand and stones, and over many years they cut valleys into the land.",
    "The train was late, so we sat on the platform and talked about the summer. When it finally "
    "came, it was nearly empty, and we had a whole table to ourselves for the rest of the journey.",
    "A computer program is a list of instructions. The machine follows them exactly, which means "
    "that a small mistake in the code can lead to a result that nobody expected.",
)


def general_questions() -> list[Record]:
    rows = ({"question": question, "answer": answer} for question, answer in _QUESTIONS.items())
    return [to_record(row, position) for position, row in enumerate(rows, 1)]


def general_prose() -> list[Record]:
    return [to_record(text, position) for position, text in enumerate(_PROSE, 1)]
