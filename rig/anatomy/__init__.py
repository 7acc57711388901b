"""What a character's keys, bones and properties really move, and from that, where its head and face are."""
