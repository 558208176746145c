"""What programs do: their acts, the checks that they are, and what their output says. Tables, with no session."""
