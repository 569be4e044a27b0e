"""What the phone shows: pictures, trees, elements, and whether two screens are the same."""
