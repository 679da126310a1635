"""What else a photo may show. A category has to fit a photo better than these do.

It is one list for all categories: the network itself finds which of these a category takes in.
"""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


SUBJECTS = _listed("""
    a person, a man, a woman, a child, a baby, a group of people, a crowd, a face, a selfie,
    a hand, a family, children playing, people at a table, people walking, a worker, a soldier,
    a wedding, a party, a concert, a parade, a meeting, a performer on a stage, a costume,
    a ball game, a tennis player, a baseball player, a skier, a surfer, a swimmer, a cyclist,
    a skateboarder, a climber, a hiker, a runner, a gymnast, a race, camping, fishing,

    a dog, a puppy, a cat, a kitten, a rabbit, a hamster, a horse, a cow, a sheep, a goat, a pig,
    a deer, an antelope, a camel, an elephant, a giraffe, a zebra, a hippo, a lion, a tiger,
    a leopard, a bear, a panda, a wolf, a fox, a monkey, an ape, a koala, a squirrel, a rodent,
    a weasel, a skunk, a porcupine, an armadillo, a wild animal,
    a songbird, a bird of prey, a duck, a chicken, a parrot, a seabird, a wading bird,
    a snake, a lizard, a turtle, a crocodile, a frog, a salamander,
    a butterfly, a bee, a beetle, an ant, a dragonfly, a grasshopper, a spider, a scorpion,
    a centipede, a snail, a worm,
    a fish, a shark, a whale, a dolphin, a seal, an otter, a jellyfish, an octopus, a crab,
    a shrimp, a starfish, a sea urchin, a sea slug, a coral reef, a seashell,

    a flower, a tree, a green plant, a potted plant, leaves, grass, a cactus, a mushroom, seeds,
    a garden, a park, a forest, a field, a farm, a mountain, a valley, a cliff, rocks, a cave,
    a desert, a beach, the sea, a lake, a river, a waterfall, snow, ice, the sky, clouds,
    a sunset, rain, fog, lightning, a rainbow, the night sky, fire, fireworks,

    a plate of food, a pizza, a sandwich, a burger, pasta, rice, a curry, soup, a salad, meat,
    bread, a cake, ice cream, sweets, a snack, fruit, apples, citrus fruit, bananas, berries,
    vegetables, a cup of coffee, a drink, a bottle, a package, a supermarket shelf,

    a house, a building, a skyscraper, a church, a temple, a castle, ruins, a tower, a bridge,
    a barn, a factory, a shop, a market, a restaurant, a street, a road, a city, a harbour,
    a station, a stadium, a playground, a swimming pool, a fountain, a statue, a monument,
    a fence, a wall, a door, a window, a roof, stairs, a tent, a street sign, a traffic light,
    a living room, a kitchen, a bedroom, a bathroom, an office, a classroom, a hall, a library,
    a workshop, a hospital, a museum, a gym,

    a car, a truck, a bus, a train, a motorcycle, a bicycle, a tractor, a cart, a boat, a ship,
    an airplane, a balloon, a military vehicle, a wheel, an engine, a machine,

    a chair, a sofa, a table, a bed, a bench, a cabinet, a shelf, a lamp, a curtain, a cushion,
    a rug, a towel, a mirror, a clock, a vase, a candle, a toilet, a sink, a stove, a fridge,
    a washing machine, a kitchen appliance, a household appliance, a pan, a bowl, a cup,
    a kitchen utensil, a jug, a basket, a box, a bucket, a bag, an umbrella,
    a computer, a keyboard, a phone, a television, a camera, a loudspeaker, a microphone,
    an electronic device, a hand tool, a power tool, a knife, a weapon, a lock, screws, a rope,
    a measuring instrument, medical equipment, cosmetics, stationery, a pen, a book, coins,
    a toy, a teddy bear, a board game, a ball, sports equipment, a kite, a flag, a gift,
    a guitar, a piano, a violin, a drum, a wind instrument, an ornament, a mask,

    a shirt, a t-shirt, a dress, trousers, a skirt, a jacket, a sweater, a suit, a swimsuit,
    shoes, a hat, a helmet, sunglasses, jewellery, a watch,

    a document, a receipt, a letter, handwriting, a newspaper, a menu, a ticket, a poster,
    a label, a whiteboard, a map, a chart, a screenshot, a web page, a video game, a meme,
    a logo, a cartoon, a drawing, a painting, graffiti,

    a pattern, a texture, fabric, knitting, wood, metal, stone, bubbles, an abstract image,
    a blurry picture, a dark picture, a blank picture, an object
""")

FLOWERS = _listed("""
    roses, tulips, sunflowers, daisies, dandelions, a dandelion seed head, lilies, orchids, irises,
    daffodils, poppies, peonies, dahlias, chrysanthemums, carnations, marigolds, pansies, petunias,
    geraniums, hibiscus, hydrangeas, lavender, lotus flowers, water lilies, magnolias, camellias,
    azaleas, cherry blossom, crocuses, hyacinths, bluebells, buttercups, anemones, asters,
    coneflowers, black-eyed susans, gerberas, zinnias, thistles, foxgloves, snapdragons, gladioli,
    clematis, morning glories, passion flowers, frangipani, bougainvillea, primulas, cyclamen,
    sweet peas, columbines, anthuriums, poinsettias, tropical flowers, wildflowers
""")
"""The rivals of a subfolder of flowers/, so that kinds that were not named stay where they are."""

SCREENS = _listed("""
    a screenshot, a screenshot of a phone app, a screenshot of a website, a screenshot of a chat,
    a screenshot of a social media post, a screenshot of a news article, a screenshot of code,
    a screenshot of a spreadsheet, a screenshot of a desktop program, a screenshot of a map app,
    a screenshot of a video game
""")
"""Any screenshot, and then its kinds. The network does not read those off the one word."""
