from coherence.cli.main import main

main()
