from bounds.cli.app import script

if __name__ == "__main__":
    script()
