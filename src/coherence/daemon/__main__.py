import sys

from coherence.daemon.server import main

main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
