"""The actions that ask why a target fails and what cures it: experiments, signs and remedies."""
