"""BibTeX for the built-in methods and data sets. A component names its own in ``citation``."""


def _entry(kind: str, key: str, author: str, title: str, venue: str, year: int) -> str:
    where = {"article": "journal", "inproceedings": "booktitle"}[kind]
    fields = {"author": author, "title": title, where: venue, "year": year}
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@{kind}{{{key},\n{lines}}}\n"


_CVPR = "IEEE Conference on Computer Vision and Pattern Recognition"
_ECCV = "European Conference on Computer Vision"
_NIPS = "Advances in Neural Information Processing Systems"
_TOG = "ACM Transactions on Graphics"

# Hashing
ITQ = _entry(
    "inproceedings",
    "gong2011iterative",
    "Gong, Yunchao and Lazebnik, Svetlana",
    "Iterative Quantization: A {P}rocrustean Approach to Learning Binary Codes",
    _CVPR,
    2011,
)
LSH = _entry(
    "inproceedings",
    "charikar2002similarity",
    "Charikar, Moses S.",
    "Similarity Estimation Techniques from Rounding Algorithms",
    "ACM Symposium on Theory of Computing",
    2002,
)
PRODUCT_CODES = _entry(
    "article",
    "jegou2011product",
    r"J{\'e}gou, Herv{\'e} and Douze, Matthijs and Schmid, Cordelia",
    "Product Quantization for Nearest Neighbor Search",
    "IEEE Transactions on Pattern Analysis and Machine Intelligence",
    2011,
)
SDH = _entry(
    "inproceedings",
    "shen2015supervised",
    "Shen, Fumin and Shen, Chunhua and Liu, Wei and Shen, Heng Tao",
    "Supervised Discrete Hashing",
    _CVPR,
    2015,
)
SIDDIQUIE = _entry(
    "inproceedings",
    "siddiquie2014multimodal",
    "Siddiquie, Behjat and White, Brandyn and Sharma, Abhishek and Davis, Larry S.",
    "Multi-Modal Image Retrieval for Complex Queries using Small Codes",
    "International Conference on Multimedia Retrieval",
    2014,
)
SKLSH = _entry(
    "inproceedings",
    "raginsky2009locality",
    "Raginsky, Maxim and Lazebnik, Svetlana",
    "Locality-Sensitive Binary Codes from Shift-Invariant Kernels",
    _NIPS,
    2009,
)
SPECTRAL_HASHING = _entry(
    "inproceedings",
    "weiss2008spectral",
    "Weiss, Yair and Torralba, Antonio and Fergus, Rob",
    "Spectral Hashing",
    _NIPS,
    2008,
)

# Metrics
NDCG = _entry(
    "article",
    "jarvelin2002cumulated",
    r"J{\"a}rvelin, Kalervo and Kek{\"a}l{\"a}inen, Jaana",
    "Cumulated Gain-Based Evaluation of {IR} Techniques",
    "ACM Transactions on Information Systems",
    2002,
)
TIED_SCORES = _entry(
    "inproceedings",
    "mcsherry2008computing",
    "McSherry, Frank and Najork, Marc",
    "Computing Information Retrieval Performance Measures Efficiently in the Presence of Tied "
    "Scores",
    "European Conference on Information Retrieval",
    2008,
)

# Features and segmentation
EITZ = _entry(
    "article",
    "eitz2012humans",
    "Eitz, Mathias and Hays, James and Alexa, Marc",
    "How Do Humans Sketch Objects?",
    _TOG,
    2012,
)
FISHER_VECTORS = _entry(
    "inproceedings",
    "perronnin2010improving",
    r"Perronnin, Florent and S{\'a}nchez, Jorge and Mensink, Thomas",
    "Improving the {F}isher Kernel for Large-Scale Image Classification",
    _ECCV,
    2010,
)
GIST = _entry(
    "article",
    "oliva2001modeling",
    "Oliva, Aude and Torralba, Antonio",
    "Modeling the Shape of the Scene: A Holistic Representation of the Spatial Envelope",
    "International Journal of Computer Vision",
    2001,
)
SPATIAL_PYRAMID = _entry(
    "inproceedings",
    "lazebnik2006beyond",
    "Lazebnik, Svetlana and Schmid, Cordelia and Ponce, Jean",
    "Beyond Bags of Features: Spatial Pyramid Matching for Recognizing Natural Scene Categories",
    _CVPR,
    2006,
)
TEXTON_FORESTS = _entry(
    "inproceedings",
    "shotton2008semantic",
    "Shotton, Jamie and Johnson, Matthew and Cipolla, Roberto",
    "Semantic Texton Forests for Image Categorization and Segmentation",
    _CVPR,
    2008,
)

# Data
COCO = _entry(
    "inproceedings",
    "lin2014microsoft",
    "Lin, Tsung-Yi and Maire, Michael and Belongie, Serge and Hays, James and Perona, Pietro and "
    r"Ramanan, Deva and Doll{\'a}r, Piotr and Zitnick, C. Lawrence",
    "Microsoft {COCO}: Common Objects in Context",
    _ECCV,
    2014,
)
MSRC = _entry(
    "inproceedings",
    "shotton2006textonboost",
    "Shotton, Jamie and Winn, John and Rother, Carsten and Criminisi, Antonio",
    "{TextonBoost}: Joint Appearance, Shape and Context Modeling for Multi-Class Object "
    "Recognition and Segmentation",
    _ECCV,
    2006,
)
SIFT_FLOW = _entry(
    "inproceedings",
    "liu2009nonparametric",
    "Liu, Ce and Yuen, Jenny and Torralba, Antonio",
    "Nonparametric Scene Parsing: Label Transfer via Dense Scene Alignment",
    _CVPR,
    2009,
)
SKETCHY = _entry(
    "article",
    "sangkloy2016sketchy",
    "Sangkloy, Patsorn and Burnell, Nathan and Ham, Cusuh and Hays, James",
    "The {S}ketchy Database: Learning to Retrieve Badly Drawn Bunnies",
    _TOG,
    2016,
)
SUN09 = _entry(
    "inproceedings",
    "choi2010exploiting",
    "Choi, Myung Jin and Lim, Joseph J. and Torralba, Antonio and Willsky, Alan S.",
    "Exploiting Hierarchical Context on a Large Database of Object Categories",
    _CVPR,
    2010,
)
WIKIPEDIA = _entry(
    "inproceedings",
    "rasiwasia2010new",
    "Rasiwasia, Nikhil and Costa Pereira, Jose and Coviello, Emanuele and Doyle, Gabriel and "
    "Lanckriet, Gert R. G. and Levy, Roger and Vasconcelos, Nuno",
    "A New Approach to Cross-Modal Multimedia Retrieval",
    "ACM International Conference on Multimedia",
    2010,
)

# Pretrained networks
SIGLIP2 = _entry(
    "article",
    "tschannen2025siglip",
    "Tschannen, Michael and others",
    "{SigLIP} 2: Multilingual Vision-Language Encoders with Improved Semantic Understanding, "
    "Localization, and Dense Features",
    "arXiv preprint arXiv:2502.14786",
    2025,
)
OWLVIT = _entry(
    "inproceedings",
    "minderer2022simple",
    "Minderer, Matthias and others",
    "Simple Open-Vocabulary Object Detection with Vision Transformers",
    _ECCV,
    2022,
)
