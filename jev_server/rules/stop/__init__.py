"""The rules of a stop, in folders by the order in which they are asked."""
