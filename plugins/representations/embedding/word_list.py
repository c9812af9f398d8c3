"""Common things in photos. They are rivals for a query's words, and never a limit on them.

A box that fits "wolf" better than "dog" is probably no dog. The list also says which directions
of an embedding matter to nouns, and so which are worth their bits.
"""

from ...parsers.wanted import with_article

_THINGS = """
person, man, woman, child, baby, face, hand, arm, leg, foot, hair, head, eye, beard, crowd,
dog, cat, horse, cow, sheep, goat, pig, donkey, rabbit, hamster, rat, deer, moose, fox, wolf, bear,
monkey, ape, elephant, giraffe, zebra, leopard, hippopotamus, antelope, bison, llama, otter, koala,
seal, whale, dolphin, shark, fish, crab, seashell, coral, lizard, dinosaur, bird, duck, goose, swan,
chicken, pigeon, seagull, owl, eagle, parrot, heron, sparrow, ostrich, insect, bee, ant, beetle,
spider, moth, dragonfly, worm, tail, wing, feather, horn, nest,
car, van, truck, bus, taxi, tram, train, motorcycle, scooter, bicycle, tricycle, stroller, cart,
wheelchair, trailer, excavator, crane, tank, boat, ship, sailboat, canoe, raft, airplane, rocket,
drone, balloon, parachute, wheel, tire, windshield, headlight, license plate, engine, sail, anchor,
house, tower, skyscraper, church, temple, castle, barn, hut, tent, shed, garage, shop, bridge, arch,
column, dome, roof, chimney, balcony, awning, window, door, gate, staircase, railing, pole,
streetlight, traffic light, street sign, billboard, flag, banner, statue, fountain, bench, pier,
hydrant, mailbox, trash can, traffic cone, barrier, antenna, pipe, wire, ladder, swing, slide, net,
gravestone, swimming pool, ferris wheel, solar panel, cage,
tree, palm tree, bush, plant, flower, rose, sunflower, tulip, leaf, branch, log, mushroom, fern,
rock, island, cave, sun, moon, star, rainbow, wave, puddle, shadow,
chair, armchair, stool, sofa, table, desk, bed, crib, pillow, blanket, cabinet, drawer, shelf,
wardrobe, counter, lamp, chandelier, candle, mirror, curtain, rug, painting, poster, picture frame,
clock, vase, flowerpot, basket, box, bucket, barrel, fireplace, radiator, fan, light switch, handle,
sink, faucet, toilet, bathtub, shower, towel, soap, toothbrush, comb, razor, toilet paper, broom,
fridge, stove, microwave, toaster, kettle, blender, coffee machine, washing machine, vacuum cleaner,
pot, pan, teapot, jug, jar, bottle, can, cup, mug, glass, plate, bowl, tray, fork, knife, spoon,
chopsticks, napkin, cutting board, straw,
apple, pear, banana, orange, lemon, peach, grape, strawberry, cherry, melon, coconut, tomato,
potato, onion, carrot, pepper, cucumber, lettuce, cabbage, corn, pumpkin, bean, nut,
egg, loaf, bun, sandwich, burger, sausage, steak, pizza, pie, cake, cookie, doughnut, muffin,
pancake, croissant, ice cream, chocolate, salad, cocktail,
television, monitor, laptop, keyboard, tablet, phone, camera, speaker, microphone, radio, printer,
remote control, game controller, cable, battery, robot, machine, button, dial,
book, newspaper, map, envelope, card, pen, pencil, paintbrush, ruler, calculator, whiteboard, globe,
coin, banknote, key, lock, chain, rope, hammer, saw, axe, drill, screwdriver, wrench, shovel, hose,
sword, gun, arrow, shield, syringe, cigarette, torch, bell, cross, trophy, gift, label, logo,
shirt, t-shirt, sweater, jacket, coat, suit, dress, skirt, uniform, apron, swimsuit, necktie, scarf,
hat, cap, helmet, crown, mask, glove, belt, sock, shoe, boot, sandal, watch, ring, necklace,
bracelet, bag, backpack, suitcase, wallet, umbrella, walking stick,
ball, football, racket, bat, golf club, goal, hoop, skateboard, ski, sled, surfboard, paddle, kite,
fishing rod, dumbbell, saddle, toy, doll, stuffed animal, chessboard, snowman, christmas tree,
guitar, piano, drum, flute, cello, violin, trumpet, banjo, harmonica, xylophone, tuba,
lion, tiger, cheetah, camel, kangaroo, squirrel, chipmunk, beaver, badger, skunk, ferret, sloth,
lemur, chimpanzee, boar, reindeer, walrus, polar bear, guinea pig, porcupine, puppy, kitten, lamb,
snake, turtle, frog, alligator, salamander, goldfish, stingray, eel, seahorse, squid, shrimp,
oyster,
penguin, pelican, stork, crow, hawk, vulture, turkey, rooster, hummingbird, woodpecker, toucan,
butterfly, caterpillar, ladybug, grasshopper, fly, wasp, slug, spider web, paw, skull, skeleton,
boy, girl, bride, soldier, police officer, cyclist, skier, surfer, cook, clown, dancer, mannequin,
mouth, nose, ear, finger, tattoo, wig,
pickup truck, fire engine, police car, jeep, limousine, race car, camper van, forklift, bulldozer,
golf cart, snowmobile, carriage, shopping cart, lawn mower, cable car, locomotive, ferry, yacht,
kayak, jet ski, buoy, glider, blimp, hot air balloon, satellite dish, propeller, steering wheel,
cabin, cottage, mosque, palace, ruin, stadium, factory, greenhouse, gazebo, silo, tunnel, dam, well,
wind turbine, bus stop, gas pump, phone booth, vending machine, market stall, escalator, elevator,
stage, podium, scoreboard, picnic table, hammock, deck chair, barbecue, campfire, trampoline,
carousel, roller coaster, manhole, shutter, pylon, scaffolding, container, crate, pallet,
daisy, orchid, lily, dandelion, bouquet, wreath, hedge, vine, pine tree, tree trunk, pine cone,
acorn, bamboo, iceberg, canyon, dune, pond, icicle, lightning, footprint,
bookcase, nightstand, ottoman, office chair, high chair, cushion, lantern, light bulb, socket,
hanger, iron, sewing machine, dishwasher, air conditioner, aquarium, bird feeder, birdhouse, safe,
fire extinguisher, watering can, rake, mop, sponge, brush, lipstick, perfume, pill, thermometer,
ladle, spatula, whisk, grater, corkscrew, salt shaker, thermos, carton, lid, saucer, lunch box,
watermelon, mango, kiwi, plum, lime, avocado, blueberry, raspberry, pomegranate, olive, garlic,
eggplant, cauliflower, asparagus, radish, pea, bagel, pretzel, waffle, cupcake, taco, dumpling,
omelette, lollipop, candy,
projector, tripod, binoculars, microscope, compass, hourglass, record player, cassette, disc,
joystick, charger, router, circuit board, cash register, stapler, notebook, folder, calendar,
receipt, ticket, stamp, passport, chart, diagram, crayon, easel, sticker, badge, medal, ribbon,
pliers, chainsaw, screw, gear, hook, needle, zipper, lighter, ashtray, rifle, bow, spear, crutch,
hoodie, vest, robe, raincoat, wetsuit, bow tie, headband, earring, slipper, sneaker, high heel,
briefcase, leash, collar, life jacket, basketball, volleyball, tennis ball, hockey stick, dartboard,
pool table, roller skate, treadmill, puzzle, dice, playing card, toy car, building block, figurine
"""
_STUFF = """
sky, water, sea, lake, river, beach, sand, desert, snow, ice, grass, field, forest, foliage, soil,
mud, gravel, hay, road, street, sidewalk, path, crosswalk, railway, runway, parking lot, playground,
building, city, wall, floor, ceiling, ground, carpet, tiles, brick, wood, metal, cloth, paper, fur,
fire, smoke, fog, fireworks, sunset, graffiti, text, food, fruit, vegetables, meat, cheese, bread,
rice, pasta, soup, fries, sushi, coffee, wine, beer, trousers, jeans, shorts, glasses, headphones,
moss, seaweed, clouds, steam, rain, traffic, concrete, rubbish, laundry,
bacon, cereal, popcorn, noodles, sauce, tea, milk, juice, sunglasses, goggles, jewellery, wool
"""
# Things that are counted, and that detectors take for background all the same.
_LANDSCAPE = "hill, mountain, cliff, cloud, fence"
_PEOPLE = "man, woman, child, baby, boy, girl, cyclist, skier, surfer, cook"
_CHILDREN = "child, baby, boy, girl"
_ANIMALS = "dog, cat, horse, cow, sheep, deer, bear, monkey, elephant, giraffe, zebra, bird, fish"
_VEHICLES = "car, van, truck, bus, tram, train, motorcycle, bicycle, boat, airplane"


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def _counted(names: str) -> tuple[str, ...]:
    return tuple(map(with_article, _listed(names)))


#: Each as it would stand in a query.
THINGS = _counted(_THINGS)
STUFF = (*_listed(_STUFF), *_counted(_LANDSCAPE))
#: A detector that was taught "girl" is faint about "person" there, so these stand for their kinds.
KINDS = {
    wide: _counted(kinds)
    for words, kinds in (
        ("person, human, people, someone, somebody, anyone, anybody", _PEOPLE),
        ("child, kid", _CHILDREN),
        ("animal", _ANIMALS),
        ("vehicle", _VEHICLES),
    )
    for wide in _listed(words)
}
