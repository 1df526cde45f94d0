"""What the engine suggests besides resources: tags, activities and people, one job a file."""
