"""Pictures of trees and rule sets."""
